"""Longtake: one Django app in layers. See docs/architecture.md."""
