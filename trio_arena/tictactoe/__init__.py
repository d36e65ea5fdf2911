"""JSON tic-tac-toe over TCP."""
