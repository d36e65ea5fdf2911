"""The cases for Warfare."""
