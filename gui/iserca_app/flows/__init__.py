"""Tasks of several steps, which join dialogs, background jobs and the session."""
