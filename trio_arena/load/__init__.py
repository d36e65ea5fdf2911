"""A load generator that plays real games, and checks each reply against the rules."""
