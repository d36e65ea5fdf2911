"""Bots for all three Battleships rule sets."""
