"""Other people's code: loading it, supervising it, and both sides of the bot pipe."""
