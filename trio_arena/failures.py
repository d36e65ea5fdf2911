"""Telling of an unexpected exception in one line, since users never see a traceback."""

import logging
import sysconfig
import traceback
from pathlib import Path

from trio_arena.text import printable

_LIBRARIES = (
    "<",
    str(Path(__file__).parent),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


def describe_failure(error: BaseException) -> str:
    """Name the exception and its place: the last line of the user's own code, if any ran."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return printable(f"{type(error).__name__}: {error}{place}")


def report_failure(log: logging.Logger, what: str, error: Exception) -> None:
    """Log what an error boundary caught, with the traceback only when debugging."""
    debugging = log.isEnabledFor(logging.DEBUG)
    log.error("%s failed: %s", what, describe_failure(error), exc_info=debugging and error)
