"""Helpers for people who add a game or write a bot."""
