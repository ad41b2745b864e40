"""A person's stored work: the project file, how it is made, grown and migrated, and recents."""
