"""The camera's moves, recovered from the geometry of tracked points."""
