"""Other ways to cut dimensions, and a fair comparison of them."""
