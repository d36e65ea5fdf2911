"""Bots: a player's view in, an action out. As pure as the rules."""
