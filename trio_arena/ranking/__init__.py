"""Pairing, standings, ratings, intervals and sequential tests. All of it is pure."""
