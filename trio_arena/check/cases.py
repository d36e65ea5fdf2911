"""A protocol's numbered cases."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Generic, TypeVar

import attrs

from trio_arena.check.subject import Role, Subject
from trio_arena.check.trial import Trial
from trio_arena.text import printable

#: What a protocol's cases are played on: a trial, with that protocol's moves.
Stage = TypeVar("Stage")
Body = Callable[[Stage], Awaitable[None]]
Staging = Callable[[Trial], AbstractAsyncContextManager[Stage]]


class UnknownCase(ValueError):
    """The message is one line for the user."""


@attrs.frozen(kw_only=True)
class Case(Generic[Stage]):
    id: str
    number: int
    title: str
    body: Body[Stage]
    #: Needs a server that nobody has used.
    fresh: bool
    #: The exercise does not demand this, so a breach is only a warning.
    advice: bool
    #: What it counts in the score, unless the teacher says otherwise.
    weight: float


@attrs.frozen
class Preparation(Generic[Stage]):
    """What was learned about one program before its cases."""

    staging: Staging[Stage]
    #: The subject, with the way to start it that was found to work.
    subject: Subject
    #: What was found, as sentences for the report.
    notes: tuple[str, ...] = ()
    #: The roles in which a p2p program said anything.
    roles: tuple[Role, ...] = ()


Prepare = Callable[[Subject], Awaitable[Preparation[Stage]]]


class Suite(Generic[Stage]):
    def __init__(
        self,
        protocol: str,
        prepare: Prepare[Stage],
        *,
        words: str,
        concurrent: bool = True,
    ) -> None:
        self.protocol = protocol
        #: Runs once for each program, before its cases.
        self.prepare = prepare
        #: A pattern for words that the source of any program for this protocol has.
        self.words = words
        #: Whether copies of one program may run side by side in one folder.
        self.concurrent = concurrent
        self.cases: list[Case[Stage]] = []

    def case(
        self, number: int, title: str, *, fresh: bool = False, advice: bool = False, weight: int = 1
    ) -> Callable[[Body[Stage]], Body[Stage]]:
        """Add a case. Teachers cite the numbers, so a number is never changed or used again."""

        def add(body: Body[Stage]) -> Body[Stage]:
            case = Case(
                id=f"{self.protocol}-{number:02}",
                number=number,
                title=title,
                body=body,
                fresh=fresh,
                advice=advice,
                weight=0 if advice else weight,
            )
            self.cases.append(case)
            self.cases.sort(key=lambda case: case.id)
            return body

        return add

    def select(self, wanted: Sequence[str] = ()) -> list[Case[Stage]]:
        """The cases with these ids, numbers or ranges, in order, or all. Raises `UnknownCase`."""
        known = [case.id for case in self.cases]
        ids: set[str] = set()
        for text in (part for each in wanted for part in each.split(",")):
            numbers = text.strip().lower().replace(f"{self.protocol}-", "")
            ends = [
                f"{self.protocol}-{number.zfill(2)}"
                for number in re.split(r"\s*[-–]\s*", numbers, maxsplit=1)
            ]
            if not set(ends) <= set(known):
                raise UnknownCase(
                    f"there is no case {printable(text)}; they run from {known[0]} to {known[-1]}"
                )
            ids.update(case_id for case_id in known if min(ends) <= case_id <= max(ends))
        return [case for case in self.cases if case.id in ids or not wanted]
