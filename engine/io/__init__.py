"""Files to tables and back. Only the modules that parse import pandas, so the window starts without it."""
