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

_ENGLISH: dict[Word, str] = {
    "start": "start",
    "miss": "miss",
    "hit": "hit",
    "sunk": "hit sunk",
    "surrender": "last sunk",
}
_POLISH_FORMS: dict[Word, str] = {
    "start": "start",
    "miss": r"pud[^;\s]{0,6}?o",
    "surrender": "ostatni[ _-]*zatopiony",
    "sunk": "(?:trafiony[ _,-]*(?:i )?)?zatopiony",
    "hit": "trafiony",
}
_ENGLISH_FORMS: dict[Word, str] = {
    "start": "start",
    "miss": "miss(?:ed)?",
    "surrender": "(?:last|all)[ _-]*(?:ships?[ _-]*|one[ _-]*)?(?:sunk(?:en)?|sink)|game[ _-]*over",
    "sunk": "(?:hit[ _,&-]*(?:and[ _-]*)?)?(?:sunk(?:en)?|sink)",
    "hit": "hit",
}
#: A pattern for every known way to write each word. A longer word comes before its own parts.
FORMS: dict[Word, str] = {
    word: f"(?:{polish}|(?<![a-z])(?:{_ENGLISH_FORMS[word]})(?![a-z]{{2}}))"
    for word, polish in _POLISH_FORMS.items()
}

_ANY_WORD = "|".join(f"(?P<{word}>{form})" for word, form in FORMS.items())
_MESSAGE = re.compile(
    rf"(?P<before>.*?)(?P<word>{_ANY_WORD})"
    r"(?P<separator>[^a-z0-9]*)(?P<name>[a-z0-9]*)(?P<after>.*)".encode(),
    re.IGNORECASE | re.DOTALL,
)
_SHOT_ALONE = re.compile(rb"(?P<lead>(?:.*[^a-z0-9])?)(?P<name>[a-z][0-9]{1,2})\s*", re.IGNORECASE)
_WORD_AND_CELL = re.compile(rb"[^;0-9]+(?:;\s*[a-z][0-9]{1,2}\s*)", re.IGNORECASE)
# An empty line, a length on a line of its own, or a server's resend of nothing.
_PRELUDE = re.compile(rb"(?:[\s0-9]|null)*")
_LONGEST = 200
_WORD, _ECHO = b"<word>", b"<echo>"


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
    #: The cell of the shot that it answers, if it repeats that in `before` or in `separator`.
    echo: bytes = b""
    #: What stands before the cell, if the shot has a line of its own. It ends `separator` too.
    lead: bytes = b""

    @property
    def is_plain(self) -> bool:
        """Whether a peer that knows only the protocol can read it."""
        cell = b"" if self.word == "surrender" else b";" + self.name.upper().encode()
        text = WORDS[self.word].encode() + cell
        rest = self.raw.removeprefix(text)
        return rest in (b"\n", b"\r\n") or (not cell and rest[:1] == b";" and rest[-1:] == b"\n")

    @property
    def is_english(self) -> bool:
        english = re.fullmatch(_ENGLISH_FORMS[self.word].encode(), self.spelling, re.IGNORECASE)
        return self.word != "start" and english is not None

    @property
    def cell(self) -> Cell | None:
        return P2P.parse_cell(self.name)

    @property
    def lacks_cell(self) -> bool:
        return self.word != "surrender" and not self.name


def is_prelude(raw: bytes) -> bool:
    """Whether `raw` means nothing in itself, so that a message may still follow."""
    return len(raw) < _LONGEST and _PRELUDE.fullmatch(raw) is not None


def has_only_a_strange_word(raw: bytes) -> bool:
    """Whether a line that cannot be read has the form of a message all the same."""
    return _WORD_AND_CELL.fullmatch(raw) is not None


def with_shot_from(line: bytes, message: Message) -> Message | None:
    """`message` with the shot that is on the `line` after it. Any cell of its own is an echo.

    Whatever leads that line means nothing, even if it is one of the protocol's words.
    """
    if (shot := _SHOT_ALONE.fullmatch(line[:_LONGEST])) is None:
        return None
    echo = message.name.encode()
    return attrs.evolve(
        message,
        raw=message.raw + line,
        separator=message.separator + echo + message.after + message.ending + shot["lead"],
        name=shot["name"].decode(),
        after=b"",
        echo=echo or message.echo,
        lead=shot["lead"],
    )


def read(raw: bytes, answered: str = "") -> Message | None:
    """Read a message that answers a shot at the cell named `answered`."""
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
        echo=answered.encode() if answered.encode() in found["before"] else b"",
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
    #: The form of an answer that repeats the cell that it answers or leads its shot, if any does.
    echoing: bytes = b""

    @property
    def is_english(self) -> bool:
        return self.spellings["hit"].lower() == _ENGLISH["hit"].encode()

    @property
    def echoes(self) -> bool:
        return _ECHO in self.echoing

    def in_english(self) -> "Dialect":
        return attrs.evolve(self, spellings={w: text.encode() for w, text in _ENGLISH.items()})

    @classmethod
    def of(cls, messages: Sequence[Message]) -> "Dialect":
        """The dialect of whoever wrote `messages`, who may understand no other."""
        shots = [message for message in messages if message.name]
        if not shots:
            return cls()
        first = shots[0]
        case = str.upper if first.spelling.isupper() else str
        words = _ENGLISH if any(message.is_english for message in messages) else WORDS
        guessed = {word: case(text).encode() for word, text in words.items()}
        plain = next((shot.separator for shot in shots if not (shot.echo or shot.lead)), b";")
        return cls(
            spellings=guessed | {message.word: message.spelling for message in messages},
            prefix_width=_prefix_width(first.before),
            separator=plain,
            ending=first.ending,
            echoing=next((_echoing_form(shot) for shot in shots if shot.echo or shot.lead), b""),
        )

    def write(self, word: Word, name: str = "", answered: str = "") -> bytes:
        """A message with a shot at `name`, in answer to one at `answered`."""
        text = self.spellings[word]
        if self.echoing and name and answered:
            text = self.echoing.replace(_WORD, text).replace(_ECHO, answered.encode())
        elif name:
            text += self.separator
        return self.frame(text + name.encode())

    def frame(self, text: bytes) -> bytes:
        text += self.ending
        return len(text).to_bytes(self.prefix_width) + text if self.prefix_width else text


def _echoing_form(message: Message) -> bytes:
    before = message.before[_prefix_width(message.before) :]
    form = before + _WORD + message.separator
    return form.replace(message.echo, _ECHO) if message.echo else form
