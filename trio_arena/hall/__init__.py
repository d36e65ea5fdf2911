"""Rooms, seats, matchmaking, clocks and events. Knows no wire format."""
