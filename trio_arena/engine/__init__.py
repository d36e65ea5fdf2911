"""What a game and a bot are, and the rules of play around any game. All of it is pure."""
