"""Playing a series' games in this process, with its bots kept running from one to the next."""

import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

import msgspec

from trio_arena.contest.orders import Outcome, Progress, Series, WorkerConfig
from trio_arena.contest.referee import Timing, dice_seed_for, play_game, seeds_for
from trio_arena.engine import traits
from trio_arena.engine.bot import RunningBot
from trio_arena.engine.game import Result, has_used_dice
from trio_arena.engine.rules import Rules, with_options
from trio_arena.engine.session import Session
from trio_arena.failures import describe_failure
from trio_arena.games.catalog import entry_of
from trio_arena.net.tasks import leaves
from trio_arena.programs.opening import open_spec
from trio_arena.programs.referee_side import PipedBot
from trio_arena.programs.specs import read_spec

_REPORT_SECONDS = 0.05
_encode = msgspec.json.Encoder().encode


class Table:
    """The running bots of one series. Made by `open_table`."""

    def __init__(
        self, config: WorkerConfig, rules: Rules, series: Series, stack: AsyncExitStack
    ) -> None:
        self._config, self._rules, self._series, self._stack = config, rules, series, stack
        game = rules()
        solo = entry_of(game).solo if config.solo else None
        self._new_game = with_options(solo) if solo else rules
        self._seats = game.seats or 2
        self._most_moves = traits.most_moves(game)
        #: Which of the series' bots is at each place, counted from the first bot's seat.
        self._places = [min(place, len(series.bots) - 1) for place in range(self._seats)]
        #: The bots in the order of seats, for each seat that the first of them has had.
        self._seatings: dict[int, list[RunningBot]] = {}
        #: Each copy of a bot, by its index in the series, its place, and its seat or else 0.
        self._running: dict[tuple[int, ...], RunningBot] = {}
        #: Whether each copy keeps to one seat.
        self._by_seat = False
        self._has_programs = False

    def suits(self, series: Series) -> bool:
        """Whether `series` has the same bots, so that this table can play it."""
        mine = self._series
        same_bots = (series.bots, series.directories) == (mine.bots, mine.directories)
        return (
            same_bots
            and series.names == mine.names
            and (series.seed == mine.seed or not mine.in_order)
        )

    async def play(self, series: Series, report: Callable[[Progress], Awaitable[None]]) -> None:
        """Play the games in order, and pass them to `report` a few at a time."""
        config, seats, last = self._config, self._seats, series.numbers[-1]
        progress, timings = self._no_progress()
        reported = ended = time.time()
        seeded_rotation = dice_seed = -1
        for number in series.numbers:
            rotation, first = (number, 0) if config.solo else divmod(number, seats)
            if rotation != seeded_rotation:
                dice_seed, seeded_rotation = dice_seed_for(series.seed, rotation), rotation
            bots = self._seatings.get(first) or await self._seat(first)
            session = Session(self._new_game(dice_seed), self._most_moves)
            if self._has_programs:
                for program in _programs(bots):
                    program.log.begin(number + 1, session.moves, program.name)
            seeds = seeds_for(series.seed, number, seats)
            try:
                playing = play_game(session, bots, seeds, timings[first], config.opening_moves)
                forfeits, failure = await playing, None
            except Exception as error:
                # A game does no I/O, so an `OSError` is the machine's.
                if not config.outlast_failures or isinstance(error, OSError):
                    raise
                forfeits, failure = [], describe_failure(leaves(error)[0])
                await _abort(session, bots)
            result, moves = session.result, session.moves
            assert result is not None
            if (used_dice := has_used_dice(session.game)) and not self._by_seat:
                self._keep_to_seats(first)
            started, ended = ended, time.time()
            fingerprint = zlib.crc32(_encode(moves), first + (used_dice and dice_seed % 2**31))
            outcome = Outcome(
                number, first, seats,
                result.winner, result.reason, result.aborted, result.scores, result.forfeited,
                len(moves), fingerprint, started, ended, forfeits, used_dice, failure=failure,
            )  # fmt: skip
            if self._has_programs:
                outcome.unheard = _unheard(bots)
            if config.keep_moves:
                outcome.moves, outcome.logs = moves, list(map(_log_of, bots))
            progress.outcomes.append(outcome)
            if ended - reported > _REPORT_SECONDS or number == last:
                progress.pondering = self._pondering()
                await report(progress)
                (progress, timings), reported = self._no_progress(), ended

    def _pondering(self) -> tuple[int, ...]:
        running = self._running.items()
        return tuple({n for (n, *_), bot in running if isinstance(bot, PipedBot) and bot.ponders})

    def _no_progress(self) -> tuple[Progress, list[list[Timing]]]:
        """An empty `Progress`, and its timings by seat, for each seat of the first bot."""
        timings = [Timing() for _ in self._series.bots]
        by_place = [timings[bot] for bot in self._places]
        seated = [by_place[-first:] + by_place[:-first] for first in range(self._seats)]
        return Progress([], timings), seated

    async def _seat(self, first: int) -> Sequence[RunningBot]:
        bots = []
        for seat in range(self._seats):
            place = (seat - first) % self._seats
            key = (self._places[place], place, seat if self._by_seat else 0)
            if key not in self._running:
                self._running[key] = await self._open(self._places[place])
            bots.append(self._running[key])
        self._seatings[first] = bots
        return bots

    def _keep_to_seats(self, first: int) -> None:
        """From now on each copy of a bot stays in one seat, and plays one game of each rotation.

        Those games share their dice, so in a second one it would know the cards that are to come.
        """
        bots, self._running = self._seatings[first], {}
        for seat, bot in enumerate(bots):
            place = (seat - first) % self._seats
            self._running[self._places[place], place, seat] = bot
        self._seatings, self._by_seat = {first: bots}, True

    async def _open(self, index: int) -> RunningBot:
        series, game = self._series, self._rules()
        directory = series.directories[index] if series.directories else ""
        spec = read_spec(series.bots[index], game, directory=directory or None)
        self._has_programs |= bool(spec.command)
        bot = await self._stack.enter_async_context(open_spec(spec, game, self._config.bot_limits))
        if series.names:
            bot.name = series.names[index]
        return bot


async def _abort(session: Session, bots: Sequence[RunningBot]) -> None:
    session.end(Result(None, "the game failed", aborted=True))
    for bot in bots:  # they are in the middle of a game that has no verdict to tell them
        await bot.dismiss()


def _programs(bots: Sequence[RunningBot]) -> list[PipedBot]:
    return [bot for bot in bots if isinstance(bot, PipedBot)]


def _unheard(bots: Sequence[RunningBot]) -> tuple[int, ...]:
    return tuple(s for s, bot in enumerate(bots) if isinstance(bot, PipedBot) and not bot.answered)


def _log_of(bot: RunningBot) -> list[tuple[int, str]]:
    parts = bot.log.take() if isinstance(bot, PipedBot) else ()
    return [(part.move, part.text) for part in parts]


@asynccontextmanager
async def open_table(config: WorkerConfig, rules: Rules, series: Series) -> AsyncIterator[Table]:
    """A table for `series`, whose bots start when first needed and do not outlive the block.

    `rules` is the game that `config` names. A bot's fault is a forfeit. The game's is raised,
    unless `config.outlast_failures` is set.
    """
    async with AsyncExitStack() as stack:
        yield Table(config, rules, series, stack)
