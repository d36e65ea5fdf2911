"""Work for the checker as plain data, and the JSON in which orders and results travel."""

from pathlib import Path
from typing import Any, TypeVar

import attrs
import msgspec

from trio_arena.check.subject import Subject
from trio_arena.programs.recipes import Recipe

T = TypeVar("T")


@attrs.frozen(kw_only=True)
class CheckOrder:
    """One program to judge."""

    protocol: str
    #: What the report is to call it.
    name: str
    subject: Subject
    #: The ids of the cases. With none, all are judged.
    cases: tuple[str, ...] = ()
    #: How many cases may run at once.
    jobs: int = 1


@attrs.frozen(kw_only=True)
class DuelOrder:
    """Games between p2p programs that are ready to run."""

    subjects: dict[str, Subject]
    #: By name, how its check started it: one recipe, or one for each role.
    recipes: dict[str, tuple[Recipe, ...]]
    #: The names of each game's server and client.
    pairings: tuple[tuple[str, str], ...]
    seed: int
    jobs: int = 1


def encode(value: object) -> bytes:
    """An order or a result as one line of JSON."""
    return msgspec.json.encode(value, enc_hook=str)


def decode(data: bytes, kind: type[T]) -> T:
    """Raises `msgspec.DecodeError`."""
    return msgspec.json.decode(data, type=kind, dec_hook=_path)


def _path(_kind: type, text: Any) -> Path:
    return Path(text)
