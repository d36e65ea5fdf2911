"""Learning a program's habits, before its cases.

A program that writes `pudlo`, or takes letters for rows, would otherwise fail every case.
"""

from contextlib import suppress
from enum import IntEnum
from functools import partial

import attrs
import trio

from trio_arena.check.breaches import Breach, NotStarted, on_the_way
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.game import Game, Habits, open_game
from trio_arena.check.p2p.wire import Dialect, Message
from trio_arena.check.subject import Role, Subject
from trio_arena.check.trial import Trial, hold_trial
from trio_arena.games.battleships.rules import P2P, RuleSet
from trio_arena.net.tasks import all_of

_NAMINGS = [
    attrs.evolve(P2P, letter_is_row=letter_is_row, first_number=first_number)
    for first_number in (1, 0)
    for letter_is_row in (False, True)
]
# On the board under every naming, and sinking nothing under the right one. No two namings give
# the same hits, and another fleet does so by chance less than once in a million.
_SOUNDINGS = maps.cells("F7 C2 C3 D2 B4 E5 E2 H5 B3 C4 D6 H6 I9 B8 G8")
_MOST_DIALECTS = 4


async def find_naming(game: Game) -> RuleSet:
    """Tell from its hits and misses how the program reads a cell's name.

    The game must name cells as the protocol does.
    """
    hits = {}
    with on_the_way():
        for cell in _SOUNDINGS:
            if not game.surrendered:
                hits[P2P.cell_name(cell)] = (await game.shoot(cell)).word != "miss"
    ships = maps.ship_cells(game.fleet)

    def mistakes(naming: RuleSet) -> list[str]:
        return [name for name, hit in hits.items() if hit != (naming.parse_cell(name) in ships)]

    for naming in _NAMINGS:
        if not mistakes(naming):
            return naming
    wrong = ", ".join(f"a {'hit' if hits[n] else 'miss'} at {n}" for n in mistakes(P2P)[:4])
    raise Breach("hits where the `-map` file has `#`, and misses elsewhere", wrong)


class Progress(IntEnum):
    """How far a program got in one role."""

    NOT_STARTED = 0
    SILENT = 1
    SPOKE = 2
    TRUE_TO_MAP = 3


@attrs.frozen
class Survey:
    subject: Subject
    #: For each role in which the program said anything that could be read.
    habits: dict[Role, Habits]
    #: The last trial in each role.
    trials: dict[Role, Trial]

    def progress(self, role: Role) -> Progress:
        trial = self.trials[role]
        if isinstance(trial.breach, NotStarted):
            return Progress.NOT_STARTED
        if role not in self.habits and not trial.heard_anything:
            return Progress.SILENT
        return Progress.SPOKE if trial.ending else Progress.TRUE_TO_MAP

    def confirm_start(self) -> None:
        """Raise `Unreachable` if the program started in no role."""
        if not any(map(self.progress, self.trials)):
            next(iter(self.trials.values())).confirm_start()


@attrs.define
class _Sounding:
    """All that is known so far about one role."""

    role: Role
    habits: Habits = attrs.Factory(Habits)
    tried: list[Dialect] = attrs.Factory(list)
    heard: list[Message] = attrs.Factory(list)
    trial: Trial | None = None

    def is_worth_trying(self, dialect: Dialect) -> bool:
        trouble = self.habits.trouble
        unsettled = not self.tried or (trouble and not isinstance(trouble, NotStarted))
        return bool(unsettled) and dialect not in self.tried

    async def attempt(self, subject: Subject, habits: Habits) -> None:
        self.tried.append(habits.dialect)
        self.habits = habits
        self.trial = await hold_trial(subject, partial(self._play, habits))
        self.habits = attrs.evolve(self.habits, trouble=self.trial.breach)

    async def _play(self, habits: Habits, trial: Trial) -> None:
        async with open_game(trial, self.role, habits) as game:
            try:
                launched = trio.current_time()
                await game.begin(self.role)
                habits = attrs.evolve(habits, startup=trio.current_time() - launched)
                if habits.dialect.is_english:
                    await self._learn_its_words(game, habits)
                else:
                    self.habits = attrs.evolve(habits, naming=await find_naming(game))
            finally:
                self.heard += game.link.heard

    async def _learn_its_words(self, game: Game, habits: Habits) -> None:
        """English has no one word for a sinking, so have the program say its own, and early."""
        await game.sink(maps.cells("A1"))
        game.habits = attrs.evolve(habits, dialect=Dialect.of(self.heard + game.link.heard))
        game.habits = attrs.evolve(game.habits, naming=await find_naming(game))
        with suppress(Breach):
            await game.sink(cell for cell in maps.ship_cells(game.fleet) if cell not in game.shots)
        self.habits = attrs.evolve(game.habits, dialect=Dialect.of(self.heard + game.link.heard))


async def survey(subject: Subject) -> Survey:
    """Try the protocol's dialect, and then the program's own."""
    soundings = [_Sounding(role) for role in subject.roles]
    for _ in range(_MOST_DIALECTS):
        heard = [message for sounding in soundings for message in sounding.heard]
        async with all_of() as nursery:
            for sounding in soundings:
                habits = Habits(dialect=Dialect.of(sounding.heard + heard), newlines=_ends(heard))
                if habits.dialect in sounding.tried and _only_starts(heard):
                    habits = attrs.evolve(habits, dialect=habits.dialect.in_english())
                if not sounding.is_worth_trying(habits.dialect):
                    continue
                if subject.alone:
                    await sounding.attempt(subject, habits)
                else:
                    nursery.start_soon(sounding.attempt, subject, habits)
    return Survey(
        subject,
        {s.role: attrs.evolve(s.habits, newlines=_ends(s.heard)) for s in soundings if s.heard},
        {s.role: s.trial for s in soundings if s.trial},
    )


def _only_starts(messages: list[Message]) -> bool:
    """`start` is the same in English, so a client that says no more may not know Polish."""
    return bool(messages) and all(message.word == "start" for message in messages)


def _ends(messages: list[Message]) -> bool:
    """Whether a program that wrote `messages` may be counted on for newlines."""
    return not messages or any(message.ending for message in messages)
