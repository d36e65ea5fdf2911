"""A contest that a server hosts: hand-ins, the ladder and the finals."""
