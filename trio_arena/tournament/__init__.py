"""A tournament relay for any two-player game."""
