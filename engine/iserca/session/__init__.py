"""One open project, without Qt: its log of edits, what is in view, and the latest result."""
