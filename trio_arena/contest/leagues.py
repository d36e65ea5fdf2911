"""Running a league: trial games, the schedule, and the table.

A league keeps no place of its own. What is due is worked out from the file and the results each
time, so a first run, a run after a crash and a run after a change are all the same thing.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import attrs
import trio

from trio_arena.contest.league_file import GAUNTLET, SWISS, Entry, digest
from trio_arena.contest.ledger import Ledger
from trio_arena.contest.orders import Conditions, Progress
from trio_arena.contest.pairing import Round, most_swiss_rounds, swiss_round
from trio_arena.contest.pool import Pool, Series
from trio_arena.contest.ratings import fit_ratings
from trio_arena.contest.referee import Forfeit
from trio_arena.contest.report import Report
from trio_arena.contest.standings import Points, Scoreboard
from trio_arena.games.interface import Result
from trio_arena.net.tasks import background

_POINTS = Points(win=1, draw=0.5, loss=0)
_SPARRING_PARTNER = "random"
_PUBLISH_SECONDS = 1.0
# Working out a large table takes a while, and may use up one part in this many of the time.
_PUBLISH_SHARE = 10


@attrs.frozen
class _Pairing(Series):
    """A pairing's games that are still to be played."""

    names: tuple[str, str]
    #: Stays the same for as long as the pairing's results stand.
    key: str


@attrs.frozen
class Table:
    """A league as its results stand."""

    report: Report
    #: How many games each bot has forfeited, if any.
    forfeits: Counter[str]
    due: list[_Pairing]


def conditions_for(ledger: Ledger, *, verbose: bool = False) -> Conditions:
    league, stored = ledger.league, ledger.store is not None
    return Conditions(
        game=league.game, allowance=league.allowance, keep_moves=stored, verbose=verbose
    )


async def try_out(
    pool: Pool, entries: Sequence[Entry], tell: Callable[[Entry, Forfeit], None]
) -> list[Entry]:
    """Give each bot one game, and return those that do not forfeit it. `tell` hears of the rest."""
    broken = set()

    async def take(series: Series, progress: Progress) -> None:
        forfeit = progress.outcomes[0].forfeit
        for entry in entries:
            if forfeit is not None and forfeit.seat == 0 and entry.spec == series.bots[0]:
                broken.add(entry)
                tell(entry, forfeit)

    specs = dict.fromkeys(entry.spec for entry in entries)
    await pool.play([Series((spec, _SPARRING_PARTNER), "trial", [0]) for spec in specs], take)
    return [entry for entry in entries if entry not in broken]


class Season:
    """The league in `ledger`, among `entries`."""

    def __init__(self, ledger: Ledger, entries: Sequence[Entry]) -> None:
        self._ledger = ledger
        self._league = ledger.league
        self._entries = {entry.name: entry for entry in entries}
        self._swiss_rounds: list[Round[str]] = []

    def table(self) -> Table:
        league, names = self._league, list(self._entries)
        board, forfeits = Scoreboard(names, _POINTS), Counter[str]()
        due: list[_Pairing] = []
        for stage in self._stages(board):
            for pair in stage.games:
                pairing = self._score(pair, board, forfeits)
                due += [pairing] if pairing.numbers else []
            if stage.bye is not None:
                board.add_bye(stage.bye, league.games_per_pairing)
            if due:
                break
        report = board.report(
            game=league.game_name,
            format=league.format,
            games_planned=self._pairing_count() * league.games_per_pairing,
            ratings=fit_ratings(names, board.tally),
            by_rating=league.format == GAUNTLET,
        )
        return Table(report, forfeits, due)

    async def play(self, pool: Pool, tell: Callable[[Sequence[str], Progress], None]) -> None:
        """Play all that is due. `tell` hears of games, and their bots' names, once stored."""

        async def take(series: Series, progress: Progress) -> None:
            assert isinstance(series, _Pairing)
            await self._ledger.add(series.key, series.names, progress.outcomes)
            tell(series.names, progress)

        async with background() as nursery:
            nursery.start_soon(self._keep_publishing)
            while due := self.table().due:
                await pool.play(due, take)

    async def _keep_publishing(self) -> None:
        while self._ledger.store is not None:
            began = trio.current_time()
            report = self.table().report
            took = trio.current_time() - began
            await self._ledger.publish(report)
            await trio.sleep(max(_PUBLISH_SECONDS, took * _PUBLISH_SHARE))

    def _stages(self, board: Scoreboard) -> Iterator[Round[str]]:
        """Each set of pairings that can play at once. The next needs `board` to hold this one."""
        names, challenger = list(self._entries), self._league.challenger
        if self._league.format != SWISS:
            pairs = combinations(names, 2)
            yield Round(tuple(pair for pair in pairs if challenger in (None, *pair)))
            return
        for number in range(self._round_count()):
            if number == len(self._swiss_rounds):
                self._swiss_rounds.append(swiss_round(names, self._swiss_rounds, board.points))
            yield self._swiss_rounds[number]

    def _round_count(self) -> int:
        return min(self._league.rounds or 1, most_swiss_rounds(len(self._entries)))

    def _pairing_count(self) -> int:
        bots = len(self._entries)
        if self._league.format == SWISS:
            return bots // 2 * self._round_count()
        return bots - 1 if self._league.format == GAUNTLET else bots * (bots - 1) // 2

    def _score(self, pair: tuple[str, str], board: Scoreboard, forfeits: Counter[str]) -> _Pairing:
        """Add the pair's finished games to `board` and `forfeits`, and return the rest."""
        ledger = self._ledger
        # Neither the file's order nor the alphabet decides who has the odd game's first move.
        names = sorted(pair, key=lambda name: digest(ledger.seed, sorted(pair), name))
        first, second = (self._entries[name] for name in names)
        seed = digest(ledger.seed, names)
        key = digest(seed, self._league.game_fingerprint, first.fingerprint, second.fingerprint)
        unplayed = []
        for number in range(self._league.games_per_pairing):
            if (mark := ledger.marks.get((key, number))) is None:
                unplayed.append(number)
                continue
            seated = names[::-1] if number % 2 else names
            board.add(seated[0], seated[1], Result(mark.winner))
            if mark.forfeit and mark.winner is not None:
                forfeits[seated[1 - mark.winner]] += 1
        return _Pairing((first.spec, second.spec), seed, unplayed, (first.name, second.name), key)
