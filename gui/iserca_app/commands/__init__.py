"""The commands that need no window, one to a file. They never import Qt."""
