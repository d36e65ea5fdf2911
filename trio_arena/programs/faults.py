"""What can go wrong with a bot."""

import enum


class BadBot(Exception):
    """The bot cannot be found or started. The message is for the user."""


class Cause(enum.StrEnum):
    """The kinds of fault, by which forfeits are counted."""

    START = "did not start"
    EXIT = "crashed or exited"
    TIME = "out of time"
    ANSWER = "bad answer"
    ILLEGAL = "illegal move"
    FLOOD = "flooded its log"
    MEMORY = "out of memory"


class BotFault(Exception):
    """The bot broke down during a game. The message gives the reason."""

    def __init__(self, reason: str, cause: Cause = Cause.ILLEGAL, log: tuple[str, ...] = ()):
        super().__init__(reason)
        self.cause = cause
        #: The last lines of its stderr.
        self.log = log
