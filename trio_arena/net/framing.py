"""Cutting a byte stream into messages. Pure: the caller does the reading and keeps the time."""

import math
from abc import ABC, abstractmethod


class TooLong(Exception):
    """A message passed the size limit, so the stream cannot be read any further."""


class Framer(ABC):
    """Gives the same messages however its input is split."""

    __slots__ = ("buffer", "limit")

    def __init__(self, limit: int) -> None:
        self.limit = limit
        #: What has been fed and is not yet part of a message.
        self.buffer = bytearray()

    def feed(self, data: bytes) -> None:
        self.buffer += data

    @abstractmethod
    def next_message(self) -> bytes | None:
        """Take the next whole message, if there is one. Raises `TooLong`."""

    def patience(self) -> float:
        """For how many seconds of quiet to wait for more input before calling `flush`."""
        return math.inf

    def flush(self) -> bytes | None:
        """No more is coming, for now or for good: take what is left as a message, or drop it."""
        return self._take(len(self.buffer)) or None

    def frame(self, message: bytes) -> bytes:
        """Return the bytes to send for `message`."""
        return message + b"\n"

    def _take(self, count: int) -> bytes:
        taken = bytes(self.buffer[:count])
        del self.buffer[:count]
        return taken


class Lines(Framer):
    """Lines that end in LF or CRLF, given without their ending."""

    def next_message(self) -> bytes | None:
        end = self.buffer.find(b"\n")
        if end < 0:
            if len(self.buffer) - self.buffer.endswith(b"\r") > self.limit:
                raise TooLong
            return None
        line = self._take(end + 1)[:-1].removesuffix(b"\r")
        if len(line) > self.limit:
            raise TooLong
        return line
