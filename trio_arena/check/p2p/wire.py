"""The checker's own reading of p2p messages.

A message is read for what it means however it is written, and keeps each part as it came. So one
case can judge the spelling while the others play on.
"""

import math
import re
from collections.abc import Sequence
from typing import Literal

import attrs

from trio_arena.games.battleships.board import Outcome
from trio_arena.games.battleships.grid import Cell
from trio_arena.games.battleships.rules import P2P
from trio_arena.net.framing import Framer, TooLong

Word = Literal["start", "surrender"] | Outcome
WORDS: dict[Word, str] = {
    "start": "start",
    "miss": "pudło",
    "hit": "trafiony",
    "sunk": "trafiony zatopiony",
    "surrender": "ostatni zatopiony",
}

_MESSAGE = re.compile(
    rb"(?P<before>.*?)"
    rb"(?P<word>(?P<start>start)|(?P<miss>pud[^;\s]{0,6}?o)|(?P<sunk>trafiony[ _]*zatopiony)"
    rb"|(?P<hit>trafiony)|(?P<surrender>ostatni[ _]*zatopiony))"
    rb"(?P<separator>[^a-z0-9]*)(?P<name>[a-z0-9]*)(?P<after>.*)",
    re.IGNORECASE | re.DOTALL,
)
# An empty line, a length on a line of its own, or a server's resend of nothing.
_PRELUDE = re.compile(rb"(?:[\s0-9]|null)*")
_LONGEST = 200


class Frames(Framer):
    """Lines with their endings, and also what Java's `writeUTF` and `writeInt` put a length on."""

    def __init__(self, limit: int, quiet: float) -> None:
        super().__init__(limit)
        self._quiet = quiet

    def next_message(self) -> bytes | None:
        if width := _prefix_width(self.buffer):
            end = width + int.from_bytes(self.buffer[:width])
        else:
            end = self.buffer.find(b"\n") + 1
        if 0 < end <= len(self.buffer):
            return self._take(end)
        if len(self.buffer) > self.limit:
            raise TooLong
        return None

    def patience(self) -> float:
        return self._quiet if self.buffer else math.inf

    def frame(self, message: bytes) -> bytes:
        return message


def _prefix_width(data: bytes | bytearray) -> int:
    return 4 if data.startswith(b"\0\0") else 2 if data.startswith(b"\0") else 0


@attrs.frozen(kw_only=True)
class Message:
    raw: bytes
    word: Word
    before: bytes
    spelling: bytes
    separator: bytes
    #: The cell as it was written, or "".
    name: str
    after: bytes
    ending: bytes

    @property
    def cell(self) -> Cell | None:
        return P2P.parse_cell(self.name)

    @property
    def lacks_cell(self) -> bool:
        return self.word != "surrender" and not self.name


def is_prelude(raw: bytes) -> bool:
    """Whether `raw` means nothing in itself, so that a message may still follow."""
    return len(raw) < _LONGEST and _PRELUDE.fullmatch(raw) is not None


def read(raw: bytes) -> Message | None:
    text = raw.removesuffix(b"\n").removesuffix(b"\r")
    found = _MESSAGE.fullmatch(text) if len(raw) < _LONGEST else None
    if found is None:
        return None
    return Message(
        raw=raw,
        word=next(word for word in WORDS if found[word]),
        before=found["before"],
        spelling=found["word"],
        separator=found["separator"],
        name=found["name"].decode(),
        after=found["after"],
        ending=raw[len(text) :],
    )


@attrs.frozen(kw_only=True)
class Dialect:
    """A way to write messages. The default is the protocol's."""

    spellings: dict[Word, bytes] = attrs.Factory(
        lambda: {word: text.encode() for word, text in WORDS.items()}
    )
    prefix_width: int = 0
    separator: bytes = b";"
    ending: bytes = b"\n"

    @classmethod
    def of(cls, messages: Sequence[Message]) -> "Dialect":
        """The dialect of whoever wrote `messages`, who may understand no other."""
        shots = [message for message in messages if message.name]
        if not shots:
            return cls()
        first = shots[0]
        case = str.upper if first.spelling.isupper() else str
        guessed = {word: case(text).encode() for word, text in WORDS.items()}
        return cls(
            spellings=guessed | {message.word: message.spelling for message in messages},
            prefix_width=_prefix_width(first.before),
            separator=first.separator,
            ending=first.ending,
        )

    def write(self, word: Word, name: str = "") -> bytes:
        return self.frame(self.spellings[word] + (self.separator + name.encode() if name else b""))

    def frame(self, text: bytes) -> bytes:
        text += self.ending
        return len(text).to_bytes(self.prefix_width) + text if self.prefix_width else text
