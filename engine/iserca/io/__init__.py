"""From a file to a table (readers, then kinds and roles), and from a table to a file."""
