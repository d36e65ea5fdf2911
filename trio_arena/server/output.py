"""A server's stdout and stderr, which must not stop it when nobody reads them.

A write to a full pipe, a paused terminal or a Windows console with a selection waits without end.
So a thread does the writing, and what would pile up behind it is dropped.
"""

import atexit
import io
import os
import stat
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

from trio_arena.net.limits import MIB

_MOST_WAITING_BYTES = MIB
# The thread rests this long after a write, so that a busy log wakes it once for many lines.
_REST_SECONDS = 0.02
_EXIT_SECONDS = 0.5


def never_wait_for_readers() -> None:
    """Replace `sys.stdout` and `sys.stderr` for good, except where they are plain files."""
    spoolers: dict[tuple[int, int], Spooler] = {}
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        try:
            status = os.fstat(stream.fileno())
        except (AttributeError, OSError, ValueError):  # it is closed, or is no real file
            continue
        if stat.S_ISREG(status.st_mode) or isinstance(stream.buffer, _Spooled):
            continue
        stream.flush()
        # Unbuffered, so that a thread that is stuck at the exit holds no lock that Python needs.
        target = getattr(stream.buffer, "raw", stream.buffer)
        place = status.st_dev, status.st_ino  # two streams to one terminal keep their order
        if place not in spoolers:
            spoolers[place] = Spooler()
            atexit.register(spoolers[place].wait, _EXIT_SECONDS)
        spooled: Any = _Spooled(spoolers[place], target)
        setattr(
            sys, name, io.TextIOWrapper(spooled, stream.encoding, stream.errors, write_through=True)
        )


class Spooler:
    """Writes in order, in a thread of its own. Any thread may call `write`, which never waits."""

    def __init__(self, most_bytes: int = _MOST_WAITING_BYTES) -> None:
        self._most_bytes = most_bytes
        self._changed = threading.Condition()
        self._queue: list[tuple[IO[bytes], bytearray]] = []
        #: What is queued or being written.
        self._bytes = 0
        self._lines_dropped = 0
        threading.Thread(target=self._run, name="output", daemon=True).start()

    def write(self, target: IO[bytes], data: bytes) -> None:
        with self._changed:
            if self._bytes >= self._most_bytes:
                self._lines_dropped += data.count(b"\n")
                return
            if self._lines_dropped:
                data = b"(%d lines were dropped: nobody read them)\n%b" % (
                    self._lines_dropped,
                    data,
                )
                self._lines_dropped = 0
            if not self._queue or self._queue[-1][0] is not target:
                self._queue.append((target, bytearray()))
                self._changed.notify_all()
            self._queue[-1][1].extend(data)
            self._bytes += len(data)

    def wait(self, seconds: float) -> bool:
        """Wait at most `seconds` for everything to be written, and return whether it is."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._bytes, seconds)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                batch, self._queue = self._queue, []
            for target, data in batch:
                _write_whole(target, bytes(data))
            with self._changed:
                self._bytes -= sum(len(data) for _, data in batch)
                self._changed.notify_all()
            time.sleep(_REST_SECONDS)


def _write_whole(target: IO[bytes], data: bytes) -> None:
    with suppress(OSError, ValueError):  # a reader that has gone must not end the server
        while data:
            if written := target.write(data):
                data = data[written:]
            else:  # whoever started us has made the descriptor non-blocking, and it is full
                time.sleep(_REST_SECONDS)


class _Spooled(io.RawIOBase):
    """Stands in for `target`."""

    def __init__(self, spooler: Spooler, target: IO[bytes]) -> None:
        self._spooler = spooler
        self._target = target

    def write(self, data: Any) -> int:
        self._spooler.write(self._target, bytes(data))
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._target.fileno()

    def isatty(self) -> bool:
        return self._target.isatty()
