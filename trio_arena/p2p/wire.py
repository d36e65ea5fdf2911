"""The lines of the p2p protocol: strict in what is written, tolerant in what is read."""

import attrs

from trio_arena.games.battleships.board import Outcome
from trio_arena.games.battleships.grid import Cell
from trio_arena.games.battleships.rules import P2P
from trio_arena.net.framing import Lines
from trio_arena.text import excerpt

WON = "Wygrana"
LOST = "Przegrana"
FAILED = "Błąd komunikacji"

_START = "start"
_SURRENDER = "ostatni zatopiony"
_ASCII_MISS = "pudlo"
_WORDS: dict[Outcome, str] = {"miss": "pudło", "hit": "trafiony", "sunk": "trafiony zatopiony"}
_OUTCOMES: dict[str, Outcome] = {
    **{word: outcome for outcome, word in _WORDS.items()},
    _ASCII_MISS: "miss",
    "pud?o": "miss",
}

#: The standard form, and then those to try on a program that does not understand it.
SURRENDERS = (_SURRENDER, f"{_SURRENDER};A1", f"{_SURRENDER};")


@attrs.frozen
class Start:
    cell: Cell


@attrs.frozen
class Reply:
    """The `outcome` of the shot just received, and the sender's next shot.

    Replies that differ only in spelling are equal.
    """

    outcome: Outcome
    cell: Cell
    ascii: bool = attrs.field(default=False, eq=False, kw_only=True)


@attrs.frozen
class Surrender:
    """The shot just received sank the sender's last ship."""


@attrs.frozen
class Garbage:
    """A line that is no message."""

    text: str


Message = Start | Reply | Surrender
Line = Message | Garbage

#: What a Java program sends when it prints its last message before it has one.
NULL = "null"


class WholeLines(Lines):
    """Drops a line that the end of the stream cuts short, since `A1` may be half of `A10`."""

    def flush(self) -> None:
        return None


def decode(data: bytes) -> str:
    """Read UTF-8, or else the code page of Polish Windows, and trim the ends."""
    try:
        return data.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        return data.decode("cp1250", errors="replace").strip()


def parse(text: str) -> Line:
    head, _, tail = text.partition(";")
    command = " ".join(head.lower().split())
    if command == _SURRENDER:
        return Surrender()
    cell = P2P.parse_cell(tail)
    if cell is not None and command == _START:
        return Start(cell)
    if cell is not None and command in _OUTCOMES:
        return Reply(_OUTCOMES[command], cell, ascii=command == _ASCII_MISS)
    return Garbage(excerpt(text.encode(errors="replace"), 60))


def spell(message: Start | Reply, *, ascii: bool = False) -> str:
    if isinstance(message, Start):
        command = _START
    else:
        command = _ASCII_MISS if ascii and message.outcome == "miss" else _WORDS[message.outcome]
    return f"{command};{P2P.cell_name(message.cell)}"
