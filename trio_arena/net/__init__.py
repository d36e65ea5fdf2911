"""Connections, framing, limits and the supervised accept loop. Knows no game."""
