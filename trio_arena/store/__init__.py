"""Games and contests in one SQLite file."""
