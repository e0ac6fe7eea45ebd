"""Showing suggestions, rejecting them, and scoring each kind against the trivial guess."""
