"""The conventions of other tools, and which of them explain numbers from elsewhere."""
