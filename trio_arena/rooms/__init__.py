"""Battleships rooms: one server referees many games over WebSocket."""
