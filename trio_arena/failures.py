"""Telling of an unexpected exception in one line, since users never see a traceback."""

import logging
import os
import site
import sysconfig
import traceback
from pathlib import Path

from trio_arena.text import printable

_LIBRARIES = (
    "<",
    str(Path(__file__).parent) + os.sep,
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
)


def is_library(file: str) -> bool:
    """Whether the code in `file` is Python's, a library's or ours, and so not the user's."""
    return file.startswith(_LIBRARIES)


def describe_failure(error: BaseException) -> str:
    """Name the exception and its place: the last line of the user's own code, if any ran."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not is_library(frame.filename)]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return printable(f"{type(error).__name__}: {error}{place}")


def report_failure(log: logging.Logger, what: str, error: Exception) -> None:
    """Log what an error boundary caught, with the traceback only when debugging."""
    debugging = log.isEnabledFor(logging.DEBUG)
    log.error("%s failed: %s", what, describe_failure(error), exc_info=debugging and error)
