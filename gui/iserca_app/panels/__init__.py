"""The parts of the window around the map, one to a file."""
