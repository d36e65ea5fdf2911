"""The rules of each game. No I/O, no clock and no global randomness."""
