"""Reads what suggestions are scored on, how they have scored, and what people did with them."""
