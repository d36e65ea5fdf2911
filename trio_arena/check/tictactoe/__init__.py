"""The cases for JSON tic-tac-toe."""
