"""From a table's columns to the numbers that are learned from."""
