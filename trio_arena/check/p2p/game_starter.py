"""The stage for p2p cases, which plays each of them in both roles."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

import attrs

from trio_arena.check.breaches import Blocked, Breach, Skipped, on_the_way
from trio_arena.check.cases import Preparation, Suite
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.discovery import describe, discover
from trio_arena.check.p2p.game import Game, Habits, open_game
from trio_arena.check.p2p.survey import Survey
from trio_arena.check.p2p.wire import Dialect
from trio_arena.check.subject import Role, Subject
from trio_arena.check.trial import Trial
from trio_arena.games.battleships.rules import RuleSet

Play = Callable[[Game], Awaitable[None]]


@attrs.frozen
class GameStarter:
    trial: Trial
    #: The subject as the user gave it. The trial's has what was found out as well.
    given: Subject
    survey: Survey

    def roles(self, case: int) -> Iterator[Role]:
        """The roles to play that case in. After those that work, one that does not blocks it."""
        for role in sorted(self.survey.trials, key=self.survey.progress, reverse=True):
            trial = self.survey.trials[role]
            breach = trial.breach
            if breach and breach.case != case and (breach.case or role not in self.survey.habits):
                raise Blocked(_in_role(breach, role))
            if not breach and role not in self.survey.habits:
                raise Skipped("The program was too slow to be checked.")
            yield role

    def habits(self, role: Role, *, true_to_map: bool = False) -> Habits:
        habits = self.survey.habits.get(role, Habits())
        if true_to_map and habits.trouble is not None:
            raise Blocked(_in_role(habits.trouble, role))
        return habits

    @asynccontextmanager
    async def game(
        self,
        role: Role,
        habits: Habits,
        theirs: maps.Fleet = maps.STRAIGHT,
        ours: maps.Fleet = maps.OURS,
    ) -> AsyncIterator[Game]:
        """Like `open_game`, and what goes wrong names the role."""
        try:
            async with open_game(self.trial, role, habits, theirs, ours) as game:
                yield game
        except Breach as breach:
            raise _in_role(breach, role) from None
        except Blocked as blocked:
            raise Blocked(_in_role(blocked.breach, role)) from None


def _in_role(breach: Breach, role: Role) -> Breach:
    named = Breach("", "", case=breach.case)
    named.finding = attrs.evolve(
        breach.finding, expected=f"{breach.finding.expected} (as the {role})"
    )
    return named


async def _prepare(subject: Subject) -> Preparation[GameStarter]:
    found = await discover(subject)

    def stage(trial: Trial) -> AbstractAsyncContextManager[GameStarter]:
        return nullcontext(GameStarter(trial, subject, found))

    return Preparation(stage, found.subject, describe(subject, found), tuple(found.habits))


SUITE = Suite("p2p", _prepare, words=r"(?i)zatopion|trafion|\bsunk")


def in_both_roles(
    number: int,
    title: str,
    *,
    true_to_map: bool = False,
    ours: maps.Fleet = maps.OURS,
    dialect: Dialect | None = None,
    naming: RuleSet | None = None,
    weight: int = 1,
) -> Callable[[Play], Play]:
    """Add a case that is handed a game that has begun, once for each role.

    With `true_to_map` it is blocked for a program whose answers do not follow its map. A `dialect`
    or a `naming` is used in place of the program's own.
    """

    def add(play: Play) -> Play:
        @SUITE.case(number, title, weight=weight)
        async def body(starter: GameStarter) -> None:
            for role in starter.roles(number):
                own = starter.habits(role, true_to_map=true_to_map)
                habits = attrs.evolve(
                    own, dialect=dialect or own.dialect, naming=naming or own.naming
                )
                async with starter.game(role, habits, ours=ours) as game:
                    with on_the_way():
                        await game.begin(role)
                    await play(game)

        return play

    return add
