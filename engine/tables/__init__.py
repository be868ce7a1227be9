"""From a file to a Table. Only the modules that parse import pandas, so the window starts without it."""
