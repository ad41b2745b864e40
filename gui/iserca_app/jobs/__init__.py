"""What runs in the background processes. Never imports Qt."""
