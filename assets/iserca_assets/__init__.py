"""The icon and the lesson texts."""
