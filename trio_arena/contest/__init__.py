"""Bots against bots: matches, leagues, pairing, standings and ratings."""
