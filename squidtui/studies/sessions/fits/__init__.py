"""The fits of one group. `table.py` lists them."""
