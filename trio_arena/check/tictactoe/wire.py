"""The checker's own reading of a tic-tac-toe server's messages."""

from itertools import chain
from typing import Any

import attrs

from trio_arena.net.framing import Framer, TooLong
from trio_arena.text import BadText, json_object

MISSPELLING = b"oponnent"
Grid = list[list[str]]

_OPEN, _CLOSE, _QUOTE, _ESCAPE = b'{}"\\'


class Objects(Framer):
    """JSON objects with or without anything between them. Other text is a message of its own."""

    def next_message(self) -> bytes | None:
        self._take(len(self.buffer) - len(self.buffer.lstrip()))
        if not self.buffer:
            return None
        end = self._end_of_object() if self.buffer[0] == _OPEN else self._end_of_junk()
        if end is None and len(self.buffer) > self.limit:
            raise TooLong
        return None if end is None else self._take(end)

    def _end_of_junk(self) -> int | None:
        ends = [at for at in map(self.buffer.find, (b"{", b"\n")) if at >= 0]
        return min(ends, default=None)

    def _end_of_object(self) -> int | None:
        depth, quoted, escaped = 0, False, False
        for index, byte in enumerate(self.buffer):
            if escaped:
                escaped = False
            elif quoted:
                quoted, escaped = byte != _QUOTE, byte == _ESCAPE
            else:
                quoted = byte == _QUOTE
                depth += (byte == _OPEN) - (byte == _CLOSE)
                if depth == 0:
                    return index + 1
        return None


@attrs.frozen
class Notice:
    """One message, with a well-known misspelling put right."""

    raw: bytes
    fields: dict[str, Any]

    @classmethod
    def read(cls, raw: bytes) -> "Notice":
        mended = raw.replace(MISSPELLING, b"opponent").replace(MISSPELLING.upper(), b"OPPONENT")
        try:
            return cls(raw, json_object(mended))
        except BadText:
            return cls(raw, {})

    @property
    def kind(self) -> str:
        """The status, or for an error its type."""
        status = self.fields.get("status")
        return str(self.fields.get("error_type") if status == "error" else status)

    @property
    def board(self) -> object:
        return self.fields.get("final_board") or self.fields.get("board")

    def shows(self, position: Grid) -> bool:
        """Whether its board is `position`, with any three signs for the players and for no move."""
        rows = self.board
        if not (isinstance(rows, list) and len(rows) == len(position)):
            return False
        if not all(isinstance(row, list | str) and len(row) == len(position) for row in rows):
            return False
        signs = set(zip(chain(*position), map(repr, chain(*rows)), strict=True))
        return len(signs) == len({due for due, _ in signs}) == len({sign for _, sign in signs})

    @property
    def is_misspelt(self) -> bool:
        return MISSPELLING in self.raw.lower()
