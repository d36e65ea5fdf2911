"""Peer-to-peer Battleships: two programs, one TCP connection, no referee."""
