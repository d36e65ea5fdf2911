"""Games between two programs, through a referee who knows both maps.

The referee takes one message a turn and passes it on in the other program's dialect. So neither
is blamed for the other's spelling or resends, and a duel turns on answers and aim alone.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, cycle
from random import Random

import attrs
import trio

from trio_arena.check.breaches import Breach, require
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.game import RESEND_SECONDS, Habits, shown
from trio_arena.check.p2p.link import ProgramLink, open_link
from trio_arena.check.p2p.survey import survey
from trio_arena.check.p2p.wire import WORDS, Message, Word
from trio_arena.check.peer import Hangup
from trio_arena.check.results import Duel
from trio_arena.check.subject import Role, Subject
from trio_arena.check.trial import Trial, Unreachable, hold_trial
from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.grid import CELLS, Cell
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import P2P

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

    async def prompt(self) -> None:
        if self.entry.subject.type_shots:
            await self.link.running.type(P2P.cell_name(next(self.typed)))

    async def tell(self, word: Word, name: str = "") -> None:
        if name:
            await self.prompt()
        self.link.peer.take_unread()  # resends, while it waited
        self.link.send(self.entry.habits.dialect.write(word, name))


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
                    _Side(entry, link, Board(P2P, entry.fleet), cycle(dice.sample(CELLS, 100)))
                    for entry, link in ((client, dialled), (server, served))
                )
                await mover.prompt()
                await dialled.connect(newlines=client.habits.newlines)
                await self._relay(trial, mover, waiter)

    async def _relay(self, trial: Trial, mover: _Side, waiter: _Side) -> None:
        due: Word = "start"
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
            cell = message.cell
            require(cell, "a shot from A1 to J10", shown(message))
            assert cell is not None
            if due == "start":
                self._answerable = waiter.entry
                await waiter.link.connect(newlines=waiter.entry.habits.newlines)
            aim, slowest = P2P.cell_name(cell), trio.current_time() - asked
            await waiter.tell(due, aim)
            due = waiter.board.shoot(cell).result
            due = "surrender" if waiter.board.all_sunk else due
            mover, waiter = waiter, mover
        self._answerable = None

    async def _hear(self, side: _Side, due: Word, aim: str) -> Message:
        expected = f"`{WORDS[due]}` for the shot at {aim}" if aim else "`start`"
        message = await side.link.hear_turn(expected)
        self._false_answer = message.word != due and "start" not in (message.word, due)
        require(message.word == due, expected, shown(message))
        return message


async def round_robin(
    subjects: Mapping[str, Subject],
    *,
    seed: int,
    jobs: trio.CapacityLimiter,
    on_result: Callable[[], object] = lambda: None,
) -> tuple[Duel, ...]:
    """Have each pair play twice, exchanging roles and maps. One that cannot start sits out."""
    habits: dict[str, dict[Role, Habits]] = {}
    duels: dict[int, Duel] = {}

    async def learn(name: str) -> None:
        async with jobs:
            try:
                habits[name] = (await survey(subjects[name])).habits
            except Unreachable:
                return

    def entry(name: str, role: Role, fleet: maps.Fleet) -> _Entry:
        return _Entry(name, subjects[name], habits[name].get(role, Habits()), fleet)

    async def play(number: int, referee: _Referee) -> None:
        async with jobs:
            duels[number] = await referee.run()
        on_result()

    async with trio.open_nursery() as nursery:
        for name in subjects:
            nursery.start_soon(learn, name)
    dice, referees = Random(seed), []
    for pair in combinations([name for name in subjects if name in habits], 2):
        fleets = random_fleet(P2P, dice), random_fleet(P2P, dice)
        for server, client in (pair, pair[::-1]):
            sides = entry(server, "server", fleets[0]), entry(client, "client", fleets[1])
            referees.append(_Referee(*sides, dice.getrandbits(32)))
    async with trio.open_nursery() as nursery:
        for number, referee in enumerate(referees):
            nursery.start_soon(play, number, referee)
    return tuple(duel for _, duel in sorted(duels.items()))
