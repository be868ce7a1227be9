"""`eigenlab analyze`. Each module adds its own options and acts on them."""
