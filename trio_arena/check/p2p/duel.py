"""Games between two programs, through a referee who knows both maps.

The referee takes one message a turn and passes it on in the other program's dialect. So neither
is blamed for the other's spelling, resends or names for cells. It answers a shot that is repeated
or off the board by itself, and passes on one into water, so a duel turns on answers and aim alone.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import cycle
from random import Random

import attrs
import trio

from trio_arena.check.breaches import Breach, require
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.discovery import discover
from trio_arena.check.p2p.game import RESEND_SECONDS, Habits, shown
from trio_arena.check.p2p.link import ProgramLink, open_link
from trio_arena.check.p2p.survey import Survey
from trio_arena.check.p2p.wire import WORDS, Message, Word
from trio_arena.check.peer import Hangup
from trio_arena.check.results import Duel
from trio_arena.check.subject import Role, Subject
from trio_arena.check.trial import Trial, Unreachable, hold_trial
from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.grid import CELLS, Cell
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import P2P
from trio_arena.net.tasks import all_of

_MOST_MESSAGES = 3000
_SPARE_SECONDS = 0.2
# A program that has waited this long for its opponent is right to leave.
_LONGEST_WAIT = 2.5 * RESEND_SECONDS


@attrs.frozen
class _Entry:
    name: str
    subject: Subject
    habits: Habits
    fleet: maps.Fleet


@attrs.define
class _Side:
    entry: _Entry
    link: ProgramLink
    board: Board
    typed: Iterator[Cell]
    water: Iterator[Cell]

    async def prompt(self) -> None:
        if self.entry.subject.type_shots:
            await self.link.running.type(self.entry.habits.naming.cell_name(next(self.typed)))

    async def tell(self, word: Word, name: str = "") -> None:
        if name:
            await self.prompt()
        self.link.peer.take_unread()  # resends, while it waited
        self.link.say(self.entry.habits.dialect, word, name)

    def take_shot(self, cell: Cell | None) -> tuple[Word, Cell, Word]:
        """Returns the true answer, the shot to pass on to this program, and its answer to that."""
        fresh = cell is not None and not self.board.was_shot(cell)
        truth: Word = "miss" if cell is None else self.board.shoot(cell).result
        if cell is None or not fresh:
            return truth, next(self.water), "miss"
        return truth, cell, "surrender" if self.board.all_sunk else truth


class _Referee:
    def __init__(self, server: _Entry, client: _Entry, seed: int) -> None:
        self._server, self._client, self._seed = server, client, seed
        #: Who is to blame if anything goes wrong now, and who has lost once the game is over.
        self._answerable: _Entry | None = server
        self._false_answer = False

    async def run(self) -> Duel:
        patience = max(entry.subject.patience for entry in (self._server, self._client))
        trial = await hold_trial(Subject(patience=patience), self._play)
        loser, breach = self._answerable, trial.breach
        duel = Duel(
            server=self._server.name,
            client=self._client.name,
            winner=None,
            detail="Neither program sank the other's fleet.",
        )
        if loser is None or (trial.ending and not breach):
            return duel
        winner = self._client.name if loser is self._server else self._server.name
        if breach is None:
            return attrs.evolve(duel, winner=winner, detail=f"{winner} sank the whole fleet.")
        fault = "gave a false answer" if self._false_answer else "broke the protocol"
        return attrs.evolve(
            duel,
            winner=winner,
            culprit=loser.name,
            false_answer=self._false_answer,
            detail=f"{loser.name} {fault}. {breach}",
            transcript=trial.transcript,
        )

    async def _play(self, trial: Trial) -> None:
        server, client, dice = self._server, self._client, Random(self._seed)
        self._answerable, self._false_answer = server, False
        async with open_link(trial, server.subject, "server", server.fleet) as served:
            # A client gives up within seconds of connecting, so the server gets a head start.
            await trial.pause(server.habits.startup + _SPARE_SECONDS * (trial.slack - 1))
            self._answerable = client
            async with open_link(trial, client.subject, "client", client.fleet) as dialled:
                mover, waiter = (
                    _Side(
                        entry,
                        link,
                        Board(P2P, entry.fleet),
                        typed=cycle(dice.sample(CELLS, len(CELLS))),
                        water=cycle(maps.water(entry.fleet)),
                    )
                    for entry, link in ((client, dialled), (server, served))
                )
                await mover.prompt()
                await dialled.connect(newlines=client.habits.newlines)
                await self._relay(trial, mover, waiter)

    async def _relay(self, trial: Trial, mover: _Side, waiter: _Side) -> None:
        # What the mover must answer, and the true answer to the waiter's last shot.
        due: Word = "start"
        truth: Word = "start"
        aim, slowest = "", 0.0
        for _ in range(_MOST_MESSAGES):
            self._answerable, asked = mover.entry, trio.current_time()
            try:
                message = await self._hear(mover, due, aim)
            except Hangup:
                trial.doubt()  # it may have tired of waiting for its opponent to start
                if slowest < _LONGEST_WAIT:
                    raise
                self._answerable = waiter.entry
                raise Breach("an answer within 1 s", f"one after {slowest:.1f} s") from None
            if message.word == "surrender":
                await waiter.tell("surrender")
                return
            if due == "start":
                self._answerable = waiter.entry
                await waiter.link.connect(newlines=waiter.entry.habits.newlines)
            cell = mover.entry.habits.naming.parse_cell(message.name) or message.cell
            answer, (truth, cell, due) = truth, waiter.take_shot(cell)
            aim, slowest = waiter.entry.habits.naming.cell_name(cell), trio.current_time() - asked
            await waiter.tell(answer, aim)
            mover, waiter = waiter, mover
        self._answerable = None

    async def _hear(self, side: _Side, due: Word, aim: str) -> Message:
        expected = f"`{WORDS[due]}` for the shot at {aim}" if aim else "`start`"
        message = await side.link.hear_turn(expected)
        self._false_answer = message.word != due and "start" not in (message.word, due)
        require(message.word == due, expected, shown(message))
        return message


async def play_duels(
    subjects: Mapping[str, Subject],
    pairings: Iterable[tuple[str, str]],
    *,
    seed: int,
    jobs: trio.CapacityLimiter,
    on_duel: Callable[[Duel], object],
) -> None:
    """Play a game for each server and client in `pairings`. One that cannot start sits out.

    A pair's maps depend on the seed and their names alone, and go with the roles.
    """
    surveys: dict[str, Survey] = {}

    async def learn(name: str) -> None:
        async with jobs:
            with suppress(Unreachable):
                surveys[name] = await discover(subjects[name])

    def entry(name: str, role: Role, dice: Random) -> _Entry:
        habits = surveys[name].habits.get(role, Habits())
        return _Entry(name, surveys[name].subject, habits, random_fleet(P2P, dice))

    async def play(server: str, client: str) -> None:
        dice = Random(repr((seed, *sorted((server, client)))))
        sides = entry(server, "server", dice), entry(client, "client", dice)
        async with jobs:
            on_duel(await _Referee(*sides, dice.getrandbits(32)).run())

    async with all_of() as nursery:
        for name in subjects:
            nursery.start_soon(learn, name)
    async with all_of() as nursery:
        for server, client in pairings:
            if server in surveys and client in surveys:
                nursery.start_soon(play, server, client)
