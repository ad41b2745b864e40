"""The open project and what has been learned from it, without any widget."""
