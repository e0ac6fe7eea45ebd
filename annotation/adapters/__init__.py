"""The outside world: ffmpeg, file storage and the broker."""
