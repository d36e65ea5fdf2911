"""All of a ladder's results in memory: those of every version that has ever played.

Old versions stay in the fit, so that an entry's versions are rated on one scale, and so that nobody
loses games when an opponent hands in anew or is erased.
"""

from collections import defaultdict
from collections.abc import Iterable

import trio

from trio_arena.contest.contest import Contest
from trio_arena.contest.contest_file import ContestFile
from trio_arena.leagues.entrants import Entrant
from trio_arena.ranking.baselines import Duel, Score
from trio_arena.ranking.field import Field
from trio_arena.ranking.report import Tally
from trio_arena.store.ladders import Rotations


def player_of(key: str, fingerprint: str) -> str:
    """What the record calls one version of one entrant."""
    return f"{key}/{fingerprint}"


def player_for(entrant: Entrant) -> str:
    return player_of(entrant.key, entrant.fingerprint)


class LadderRecord:
    """The results under a contest's present terms. Its players are named by `player_of`."""

    def __init__(self, file: ContestFile) -> None:
        game = file.settings.new_game()
        self._seats, self._by_score = game.seats or 2, game.rank_by_score
        anchors = list(map(player_for, file.baselines))
        self.field = Field((), seats=self._seats, by_score=self._by_score, anchors=anchors)
        #: The players of the baselines that give marks, by their names.
        self.marked = {each.name: player_for(each) for each in file.marked_baselines}
        self._met = defaultdict[str, set[str]](set)
        self._duels: dict[tuple[str, str], Duel] = {}

    def add(self, results: Iterable[Rotations]) -> None:
        for seated, games, times in results:
            table = [player_of(*seat) for seat in seated]
            for player in table:
                self.field.board.enter(player)
                self._met[player].update(table)
            self.field.add([(table[-n:] + table[:-n], g) for n, g in enumerate(games)], times)
            for baseline in self.marked.values():
                if table.count(baseline) == self._seats - 1:
                    (player,) = {*table} - {baseline}
                    if (player, baseline) not in self._duels:
                        self._duels[player, baseline] = Duel(self._seats, by_score=self._by_score)
                    self._duels[player, baseline].add(games, table.index(player), times)

    def games_against(self, player: str, baseline: str) -> int:
        """How many games it has played alone against the marked baseline of that name."""
        duel = self._duels.get((player, self.marked[baseline]))
        return duel.played if duel else 0

    def scores(self, player: str) -> dict[str, Score]:
        """Its score against each marked baseline that it has met, by name."""
        duels = {name: self._duels.get((player, each)) for name, each in self.marked.items()}
        return {name: score for name, duel in duels.items() if duel and (score := duel.score())}

    def opponents(self, player: str) -> dict[str, Tally]:
        """How it has done against all versions of each other entrant, by their keys."""
        tallies: dict[str, Tally] = {}
        for other in self._met.get(player, set()) - {player}:
            key, new = other.rpartition("/")[0], self.field.board.tally(player, other)
            old = tallies.get(key, Tally())
            tallies[key] = Tally(
                old.wins + new.wins, old.draws + new.draws, old.losses + new.losses
            )
        return tallies


async def load_record(contest: Contest) -> LadderRecord:
    """Raises `StoreError`."""
    record = LadderRecord(contest.file)
    async for results in contest.results.all():
        await trio.to_thread.run_sync(record.add, results)
    return record
