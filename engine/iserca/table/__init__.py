"""A table once it is read: its columns, its cells and the store that holds them."""
