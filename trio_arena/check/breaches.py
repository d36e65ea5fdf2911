"""The ways in which a case ends without passing."""

from collections.abc import Iterator
from contextlib import contextmanager

import attrs

from trio_arena.check.results import Finding


class Breach(Exception):
    """The program did not do what was expected."""

    def __init__(self, expected: str, came: str, *, case: int | None = None) -> None:
        super().__init__()
        self.finding = Finding(expected, came)
        #: The number of the case that names this fault, if that is known whoever meets it.
        self.case = case

    def __str__(self) -> str:
        return str(self.finding)

    def amend(self, **fields: str) -> None:
        """Add to the finding what was learned on the way out."""
        self.finding = attrs.evolve(self.finding, **fields)


class NotStarted(Breach):
    """The program could not be run, or never listened or connected."""


class Blocked(Exception):
    """The program broke another rule on the way, so the case never got to its own."""

    def __init__(self, breach: Breach) -> None:
        self.breach = breach


class Skipped(Exception):
    """The program broke no rule, yet played so that the case cannot be judged."""


class Excused(Skipped):
    """The checker chose not to judge the case, so it does not count towards the score."""


def breach_of(ending: Breach | Blocked) -> Breach:
    """What the program did wrong, whether in the case's own rule or on the way to it."""
    return ending.breach if isinstance(ending, Blocked) else ending


def require(holds: object, expected: str, came: str) -> None:
    if not holds:
        raise Breach(expected, came)


@contextmanager
def on_the_way() -> Iterator[None]:
    """Mark steps that other cases judge, so that one fault does not fail every case after it."""
    try:
        yield
    except Breach as breach:
        raise Blocked(breach) from None
