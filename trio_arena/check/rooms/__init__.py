"""The cases for Battleships rooms."""
