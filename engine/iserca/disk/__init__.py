"""The computer's side of keeping things: the data folder, locks, whole writes and SQLite."""
