"""Cutting JSON objects out of a byte stream that need not delimit them."""

import math
import re

from trio_arena.net.framing import Framer, TooLong

_PATIENCE_SECONDS = 1.0

_STRING_BODY = rb'"(?:[^"\\\n]++|\\.)*+'
# Nearly every message: an object with nothing nested in it and no comma to remove.
_FLAT_OBJECT = re.compile(rb'[\s,]*+(\{\s*+(?:%b"[^"{}\[\]]*+)++(?<![\s,])\})\n?' % _STRING_BODY)
_GAP = re.compile(rb"[\s,]*+")
_TOKEN = re.compile(rb'\s*+(%b("|\\?\n)?|[{}\[\],:]|[^\s"{}\[\],:]++)' % _STRING_BODY)
_PLAIN_JUNK = re.compile(rb"[^\n{\[\]]*+")


class JsonObjects(Framer):
    """Objects that may be split, glued together or spread over lines, with trailing commas.

    Text that cannot be an object is given at once as one short message that does not decode, and
    the rest of its line is dropped. A sender may have no newlines at all, so an object or a quiet
    second also ends that line. What follows the first message stays in `buffer` until the next is
    taken, since it tells old clients from new ones.
    """

    __slots__ = ("_begun", "_depth", "_junk", "_last_token", "_scanned")

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        #: How much of the buffer belongs to an unfinished object, and where its last token starts.
        self._scanned = self._last_token = 0
        #: Brackets left open, in an unfinished object or in junk.
        self._depth = 0
        #: The length so far of a line that has been reported as junk.
        self._junk = 0
        self._begun = False

    def next_message(self) -> bytes | None:
        if not (self._scanned or self._junk):
            flat = _FLAT_OBJECT.match(self.buffer)
            if flat and len(message := flat[1]) <= self.limit:
                del self.buffer[: flat.end() if self._begun else flat.end(1)]
                self._begun = True
                return message
        while self._scanned or self._seek():
            whole = self._scan()
            if (len(self.buffer) if whole is None else self._scanned) > self.limit:
                raise TooLong
            if whole is None:
                return None
            piece, reported = self._take(self._scanned), self._junk
            self._scanned = 0
            self._depth = int(piece == b"[")
            self._junk = 0 if whole else reported + len(piece)
            if whole or not reported:
                return piece
        return None

    def patience(self) -> float:
        return _PATIENCE_SECONDS if self._scanned or self._junk else math.inf

    def flush(self) -> bytes | None:
        unfinished, reported = super().flush(), self._junk
        self._scanned = self._depth = self._junk = 0
        return None if reported else unfinished

    def _seek(self) -> bool:
        """Drop what lies before the next thing to scan, and return whether there is one."""
        buffer = self.buffer
        while self._junk:
            self._drop_junk(_length(_PLAIN_JUNK, buffer))
            mark = buffer[:1]
            if not mark:
                return False
            if mark == b"\n":
                self._junk = self._depth = 0
            elif mark == b"{" and not self._depth:  # an object inside an array is no message
                return True
            else:
                self._depth = max(0, self._depth + (mark == b"[") - (mark == b"]"))
                self._drop_junk(1)
        del buffer[: _length(_GAP, buffer)]
        return bool(buffer)

    def _drop_junk(self, count: int) -> None:
        del self.buffer[:count]
        self._junk += count
        if self._junk > self.limit:
            raise TooLong

    def _scan(self) -> bool | None:
        """Advance to where the object ends (True), proves to be none (False) or input runs out."""
        buffer = self.buffer
        if not self._scanned:
            self._scanned, self._last_token, self._depth = 1, 0, 1
            if not buffer.startswith(b"{"):
                return False
        while token := _TOKEN.match(buffer, self._scanned, self.limit + 1):
            start, end = token.span(1)
            first, before = buffer[start], buffer[self._last_token]
            if not _may_follow(before, first):
                return False
            if first == ord('"') and token[2] != b'"':
                return False if token[2] else None  # a string cannot span lines
            if first in b"}]" and before == ord(","):
                buffer[self._last_token] = ord(" ")
            self._scanned, self._last_token = end, start
            self._depth += (first in b"{[") - (first in b"}]")
            if not self._depth:
                return True
        return None


def _may_follow(before: int, first: int) -> bool:
    """Just enough grammar that a broken object does not swallow the next one."""
    if before == ord("{"):
        return first in b'"}'
    return first != ord("{") or before in b":,["


def _length(run: re.Pattern[bytes], buffer: bytearray) -> int:
    match = run.match(buffer)
    return match.end() if match else 0
