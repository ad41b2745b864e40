"""Where each row lies on the 2-D map."""
