"""Pure readers and writers, one for each format."""
