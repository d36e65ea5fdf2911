"""Each game's rules, bots, drawing and replay frames. No I/O, clock or global randomness."""
