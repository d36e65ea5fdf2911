"""Battleships, written once, with the rule set as data."""
