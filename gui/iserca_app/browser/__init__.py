"""The one browser of rows: a table or a gallery, with its filters and actions."""
