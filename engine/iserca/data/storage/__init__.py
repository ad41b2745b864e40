"""The inside of a project file: its database, its tiles, and edits as JSON."""
