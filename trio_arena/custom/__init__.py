"""Hosts a developer's own game, with the bot pipe's messages over TCP."""
