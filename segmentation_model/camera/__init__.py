"""The camera's moves, recovered from the geometry of tracked points."""

NAME = "camera-tracks-1.bin"  # the cached file. The number rises whenever the tracks change.
