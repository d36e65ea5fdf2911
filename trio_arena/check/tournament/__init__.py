"""The cases for the tournament relay."""
