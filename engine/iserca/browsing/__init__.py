"""Finding rows to look at: search, sorting, queues and the profile of a group. No Qt."""
