"""The hosted protocol: any game over TCP or WebSocket, with the bot pipe's messages."""
