"""A game between the checker, which keeps every rule, and the program."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from itertools import cycle

import attrs
import trio

from trio_arena.check.breaches import Breach, Skipped, on_the_way, require
from trio_arena.check.p2p import maps
from trio_arena.check.p2p.link import FORM_CASE, ProgramLink, open_link
from trio_arena.check.p2p.wire import WORDS, Dialect, Message, Word
from trio_arena.check.peer import Hangup, Silence, quote
from trio_arena.check.subject import Role
from trio_arena.check.trial import Trial
from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.grid import Cell
from trio_arena.games.battleships.rules import P2P, RuleSet

#: The protocol's deadline for an answer.
RESEND_SECONDS = 1.0

# A program that shoots at random, repeats included, fails to win in this many once in 170,000.
_MOST_TURNS = 1500
_PATIENCES_TO_WIN = 12
_PARTING_SECONDS = 0.1


@attrs.frozen(kw_only=True)
class Habits:
    """How a program writes and counts. Cases fall in with that, unless it is what they judge."""

    dialect: Dialect = attrs.Factory(Dialect)
    newlines: bool = True
    #: How it reads a cell's name.
    naming: RuleSet = P2P
    #: The seconds that it took to listen or to connect.
    startup: float = 0
    #: Why its answers cannot be held against its map.
    trouble: Breach | None = None


def shown(message: Message) -> str:
    return quote(message.raw.removesuffix(b"\n"))


class Game:
    def __init__(
        self, trial: Trial, link: ProgramLink, habits: Habits, theirs: maps.Fleet, ours: maps.Fleet
    ) -> None:
        self.trial = trial
        self.link = link
        self.habits = habits
        self.fleet = theirs
        self.board = Board(P2P, ours)
        #: The checker's shots.
        self.shots: list[Cell] = []
        #: Every message in either direction, as its word and its cell.
        self.messages: list[tuple[Word, str]] = []
        self._began = trio.current_time()
        self._water = cycle(maps.water(theirs))
        self._typed = _shots_to_type(ours)
        #: The checker's next word, which answers the program's last shot.
        self._due: Word = "start"

    @property
    def last(self) -> Message:
        return self.link.heard[-1]

    @property
    def surrendered(self) -> bool:
        return bool(self.link.heard) and self.last.word == "surrender"

    async def begin(self, role: Role) -> None:
        if role == "client":
            await self._type_a_shot()
        await self.link.connect(newlines=self.habits.newlines)
        if role == "client":
            expected = "a first message such as `start;A1`"
            message = await self.link.hear(expected)
            require(message.word == "start", expected, shown(message))
            self._take(message)

    async def shoot(self, cell: Cell) -> Message:
        """Answer the program's shot, fire one, and return its reply, whether true or not."""
        name = self.habits.naming.cell_name(cell)
        require(not self.surrendered, "the game to go on", f"`{WORDS['surrender']}`")
        if self.board.all_sunk:
            raise Skipped("The program won before the case got to its rule.")
        await self._type_a_shot()
        self.say(self._due, name)
        self.shots.append(cell)
        expected = f"an answer to the shot at {name}"
        message = await self.link.hear_turn(expected)
        if message.word == "start":
            raise Breach(expected, shown(message), case=FORM_CASE)
        self._take(message)
        return message

    async def shoot_water(self) -> Message:
        return await self.shoot(next(self._water))

    async def sink(self, cells: Iterable[Cell]) -> None:
        """Shoot at `cells`, unless the program surrenders first."""
        for cell in cells:
            if not self.surrendered:
                await self.shoot(cell)

    async def make_it_lose(self) -> None:
        """Miss once, and play until the program has surrendered."""
        with on_the_way():
            afloat = [cell for cell in maps.ship_cells(self.fleet) if cell not in self.shots]
            await self.sink([next(self._water), *afloat])
            require(self.surrendered, f"`{WORDS['surrender']}`", shown(self.last))

    async def let_it_shoot(self) -> bool:
        """Miss once. Returns whether the program is yet to win, with time to spare for that."""
        await self.shoot_water()
        spent = trio.current_time() - self._began
        return not self.board.all_sunk and spent < _PATIENCES_TO_WIN * self.trial.patience

    async def let_it_win(self) -> None:
        """Play until `ostatni zatopiony` is due from the checker."""
        with on_the_way():
            while await self.let_it_shoot() and len(self.shots) < _MOST_TURNS:
                pass
        if not self.board.all_sunk:
            raise Skipped(f"The program did not sink the fleet in {len(self.shots)} turns.")

    async def surrender(self, name: str = "") -> str:
        """Give up. If the program goes on talking, return what it says."""
        if self.link.peer.take_unread():
            self.trial.doubt()
        self.say("surrender", name)
        try:
            message = await self.link.hear("nothing", within=1.5 * RESEND_SECONDS)
        except (Hangup, Silence):
            return ""
        except Breach as breach:
            return breach.finding.came
        self.trial.doubt()  # a resend may have crossed the surrender
        return "" if message.word == "surrender" else shown(message)

    async def finish(self, unhurried: bool = False) -> list[str]:
        """Hang up, give the program time to end, and return the lines of its stdout.

        If `unhurried`, the program has longer to end, or to crash, while it is still connected.
        """
        await self.link.running.before_hang_up(RESEND_SECONDS if unhurried else _PARTING_SECONDS)
        self.link.peer.close()
        await self.link.running.wait(self.trial.patience)
        self.link.running.record_stdout(24)
        return [line.rstrip() for line in self.link.running.stdout.splitlines()]

    def say(self, word: Word, name: str = "") -> None:
        self.messages.append((word, name))
        self.link.say(self.habits.dialect, word, name)

    def send_bad_cell(self) -> None:
        self.link.say(self.habits.dialect, self._due, "Z99")

    async def resend(self, expected: str) -> float:
        """Wait for a copy of the program's last message, and return when it came."""
        last = self.last
        message = await self.link.hear(expected, within=RESEND_SECONDS + self.trial.patience)
        require((message.word, message.name) == (last.word, last.name), expected, shown(message))
        return self.link.peer.heard_at

    def cell_of(self, message: Message) -> Cell | None:
        """Where the program means to shoot, by its own names for cells."""
        return self.habits.naming.parse_cell(message.name) or message.cell

    def _take(self, message: Message) -> None:
        self.messages.append((message.word, message.name))
        if message.word != "surrender":
            cell = self.cell_of(message)
            self._due = "miss" if cell is None else self.board.shoot(cell).result

    async def _type_a_shot(self) -> None:
        # One at a time, since a program that makes a new reader for each line loses the rest.
        if self.trial.subject.type_shots:
            await self.link.running.type(self.habits.naming.cell_name(next(self._typed)))


def _shots_to_type(fleet: maps.Fleet) -> Iterator[Cell]:
    """Sink one ship and damage another, miss for longer than a lost game lasts, then win."""
    misses, hits = maps.water(fleet), maps.ship_cells(fleet)
    return cycle([misses[0], *hits[:5], *misses[1:25], *hits[5:]])


@asynccontextmanager
async def open_game(
    trial: Trial,
    role: Role,
    habits: Habits,
    theirs: maps.Fleet = maps.STRAIGHT,
    ours: maps.Fleet = maps.OURS,
) -> AsyncIterator[Game]:
    """Start the program afresh. The game is yet to `begin`."""
    trial.start_over()
    async with open_link(trial, trial.subject, role, theirs) as link:
        yield Game(trial, link, habits, theirs, ours)
