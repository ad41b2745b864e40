"""The map: points, links and gestures."""
