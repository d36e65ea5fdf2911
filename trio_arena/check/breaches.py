"""The ways in which a case ends without passing."""

from collections.abc import Iterator
from contextlib import contextmanager

from trio_arena.check.results import Finding


class Breach(Exception):
    """The program did not do what was expected."""

    def __init__(self, expected: str, came: str) -> None:
        self.finding = Finding(expected, came)
        super().__init__(str(self.finding))


class NotStarted(Breach):
    """The program could not be run, or never listened or connected."""


class Blocked(Exception):
    """The program broke another rule on the way, so the case never got to its own."""

    def __init__(self, breach: Breach) -> None:
        self.breach = breach


class Skipped(Exception):
    """The case cannot be judged, through no fault of the program. The message says why."""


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
