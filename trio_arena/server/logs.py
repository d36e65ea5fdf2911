"""A command's log: one safe line on stderr for each thing that happens, after the time of day."""

import logging
import sys
import time
from functools import lru_cache

from trio_arena.text import printable


def set_up_logging(verbose: bool = False) -> None:
    """Log each game's start and end, or else every message."""
    handler = _ToStderr()
    handler.setFormatter(_OneLine())
    logger = logging.getLogger("trio_arena")
    logger.handlers[:] = [handler]
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)


def log_directly(message: str) -> None:
    """For what a busy server says of every game: through `logging` it costs as much as a move."""
    _write(_line(message))


def _write(line: str) -> None:
    try:
        if sys.stderr is not None:
            sys.stderr.write(line + "\n")
    except (OSError, ValueError):
        return  # a log that nobody reads any more must not end a game


class _ToStderr(logging.Handler):
    """Looks `sys.stderr` up for each line, since a server replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        _write(self.format(record))


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = _line(record.getMessage())
        return f"{line}\n{self.formatException(record.exc_info)}" if record.exc_info else line


def _line(message: str) -> str:
    return f"{_time_of_day(int(time.time()))} {printable(message)}"


@lru_cache(maxsize=1)
def _time_of_day(second: int) -> str:
    return time.strftime("%H:%M:%S", time.localtime(second))
