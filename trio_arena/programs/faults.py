"""What can go wrong with a bot."""

import enum

_SHOWN_LINES = 20


class BadBot(Exception):
    """The bot cannot be found or started. The message is for the user."""


class BuildFailed(BadBot):
    """A build failed by its own fault. The message has the reason, and then what it wrote."""

    def __init__(self, reason: str, log: str) -> None:
        lines = log.splitlines()
        if len(lines) > 2 * _SHOWN_LINES:
            lines[_SHOWN_LINES:-_SHOWN_LINES] = ["..."]
        super().__init__("\n".join([reason, *lines]))
        self.reason = reason
        #: All that is kept of the compiler's words, safe in a terminal.
        self.log = log


class MissingRuntime(BadBot):
    """This machine lacks a compiler or runtime, which is no fault of the bot."""


class NoSandbox(BadBot):
    """The sandbox cannot work on this machine. The message says what to install or allow."""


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
