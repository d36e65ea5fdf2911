"""The stage for p2p cases, which plays each of them in both roles."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

import attrs

from trio_arena.check.breaches import Blocked, Breach, Skipped, on_the_way
from trio_arena.check.cases import Staging, Suite
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.game import Game, Habits, open_game
from trio_arena.check.p2p.survey import Survey, survey
from trio_arena.check.p2p.wire import Dialect
from trio_arena.check.subject import Role, Subject
from trio_arena.check.trial import Trial
from trio_arena.games.battleships.rules import RuleSet

Play = Callable[[Game], Awaitable[None]]


@attrs.frozen
class GameStarter:
    trial: Trial
    survey: Survey

    @property
    def roles(self) -> list[Role]:
        """The roles in which the program speaks at all, the least troubled first."""
        habits = self.survey.habits
        if not habits:
            for role, breach in self.survey.breaches.items():
                raise Blocked(_in_role(breach, role))
            raise Skipped("The program was too slow to be checked.")
        return sorted(habits, key=lambda role: habits[role].trouble is not None)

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
    return Breach(f"{breach.finding.expected} (as the {role})", breach.finding.came)


async def _prepare(subject: Subject) -> Staging[GameStarter]:
    found = await survey(subject)

    def stage(trial: Trial) -> AbstractAsyncContextManager[GameStarter]:
        return nullcontext(GameStarter(trial, found))

    return stage


SUITE = Suite("p2p", _prepare)


def in_both_roles(
    number: int,
    title: str,
    *,
    true_to_map: bool = False,
    ours: maps.Fleet = maps.OURS,
    dialect: Dialect | None = None,
    naming: RuleSet | None = None,
) -> Callable[[Play], Play]:
    """Add a case that is handed a game that has begun, once for each role.

    With `true_to_map` it is blocked for a program whose answers do not follow its map. A `dialect`
    or a `naming` is used in place of the program's own.
    """

    def add(play: Play) -> Play:
        @SUITE.case(number, title)
        async def body(starter: GameStarter) -> None:
            for role in starter.roles:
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
