"""Bots against bots: the referee, where its games run, matches and leagues."""
