"""A stage of a contest's finals: a league of the last versions, which is final once published.

Until then it follows the contest, so a change to the game or to a limit plays it anew. Once it is
published, only the games of entries that the host names, that hand in again, or that were left out
are ever played. Those go into a draft, which takes the old games' place only when it is whole.
"""

import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import attrs
import msgspec
import trio

from trio_arena.contest.contest import Contest
from trio_arena.contest.contest_file import BASELINE
from trio_arena.contest.stages import Stage
from trio_arena.hall.ids import Ids
from trio_arena.leagues.entrants import Entrant
from trio_arena.leagues.league_file import League
from trio_arena.leagues.results import KIND, LeagueResults, by_pairing, seated_key
from trio_arena.leagues.settings import BadSettings
from trio_arena.ranking.baselines import Duel, Score
from trio_arena.ranking.report import MOST_CROSSED, Dropped, Report
from trio_arena.ranking.schedule import GAUNTLET
from trio_arena.referee.specs import Spec
from trio_arena.store.archive import StoredGame
from trio_arena.store.contest_states import StoredStage, Void, draft_key
from trio_arena.store.contests import StoredContest
from trio_arena.store.structs import Finalist, FinalsSetup, LeagueGame, LeagueSetup
from trio_arena.text import printable

#: Each seat's key and version, in a table's first game.
Seated = tuple[tuple[str, str], ...]
Games = defaultdict[str, dict[int, LeagueGame]]


@attrs.frozen
class Finals:
    """One stage, ready to be played on. Made by `open_finals` or `open_replay`."""

    contest: Contest
    stage: Stage
    id: str
    setup: FinalsSetup
    #: For a replay, they are stored in its draft.
    results: LeagueResults
    #: The published results that a replay takes the place of.
    replaced: Void
    #: Those whom an earlier run left out.
    dropped: tuple[Dropped, ...] = ()

    async def publish(self, report: Report) -> None:
        league, draft = self.results.league, None if self.results.id == self.id else self.results.id
        finalists = {each.key: Finalist(each.name, each.version) for each in league.entrants}
        setup = FinalsSetup(self.setup.seed, self.setup.terms, finalists, league.games_per_pairing)
        if self.stage.gives_marks:
            setup.scores = await trio.to_thread.run_sync(self._scores)
        await self.contest.state.settle(
            self.id, setup, self.replaced, (report, league.title), draft
        )

    def _scores(self) -> dict[str, dict[str, Score]]:
        """Each entry's score against each baseline with which it has played all its games."""
        league, seats = self.results.league, self.stage.seats
        entrants, by_score = (
            {e.key: e for e in league.entrants},
            league.settings.new_game().rank_by_score,
        )
        scores = defaultdict[str, dict[str, Score]](dict)
        for table in league.tables or ():
            games = self.results.games.get(seated_key([entrants[key] for key in table]), {})
            if games.keys() >= {*range(league.games_per_pairing)}:
                duel = Duel(seats, by_score=by_score)
                for first in range(0, league.games_per_pairing, seats):
                    duel.add([games[first + number].result for number in range(seats)])
                if (score := duel.score()) is not None:
                    scores[table[0]][entrants[table[1]].name] = score
        return dict(scores)


async def open_finals(contest: Contest, stage: Stage, replay: Collection[str] = ()) -> Finals:
    """Begin an unpublished stage, or take it up. The keys `replay` lose their results."""
    file = contest.file
    seed = secrets.randbits(128) if file.seed is None else file.seed
    stored, games = await _take_up(contest, stage.key, stage.title, FinalsSetup(seed, file.terms))
    old, entrants = msgspec.convert(stored.setup, FinalsSetup), await _present(contest, stage)
    setup, again = (
        FinalsSetup(old.seed, file.terms),
        replay if old.terms == file.terms else entrants,
    )
    void = _void(games, entrants, lambda keys: any(key in again for key in keys))
    await contest.state.settle(stored.id, setup, void)
    begun = {_company(table): table for table in _tables_of(games)}
    tables = [begun.get(_company(table), table) for table in stage.tables(entrants, setup.seed)]
    league = _league(contest, stage, entrants, tables, stage.games_per_table)
    results = LeagueResults(league, contest.store, stored.id, LeagueSetup(setup.seed), games)
    return Finals(contest, stage, stored.id, setup, results, Void((), void.has_game))


async def lacking_results(contest: Contest, stage: Stage, published: StoredStage) -> set[str]:
    """The keys of those for whom a published stage has no whole result.

    They are bots that were left out, entries with another version, newly marked baselines, and
    entries that could not be run when such a baseline played.
    """
    setup, field = published.setup, stage.field_of(contest, await contest.finalists())
    dropped = {each.name for each in published.report.dropped}
    lacking = {each.key for each in field if each.name in dropped}
    marked = contest.file.marked_baselines if stage.gives_marks else ()
    lacking |= {each.key for each in marked if each.key not in setup.finalists}
    played = {each.name for each in marked if each.key not in lacking}
    for entry in (each for each in field if not each.key.startswith(BASELINE)):
        old, scores = setup.finalists.get(entry.key), setup.scores.get(entry.key, {})
        if old is None or old.version != entry.version or not played <= scores.keys():
            lacking.add(entry.key)
    return lacking


async def open_replay(
    contest: Contest,
    stage: Stage,
    replay: Collection[str],
    anew: Collection[str],
    unable: Collection[str],
) -> Finals:
    """Begin to play the games that the keys `replay` lack in a published stage, or go on with that.

    Those of them that are also in `anew` lose the games that they have, and play all again. An
    opponent who has left or changed, or whose name is among the `unable`, keeps its games.
    """
    present = await _present(contest, stage)
    stored, games = await _take_up(contest, stage.key, stage.title, None)
    setup, published = (
        msgspec.convert(stored.setup, FinalsSetup),
        msgspec.convert(stored.report, Report),
    )
    entrants = {
        key: Entrant(Spec(each.name, ""), each.version, each.version, key=key)
        for key, each in setup.finalists.items()
    }
    _void(games, entrants, lambda keys: False)
    kept = sum(min(len(each), setup.games_per_table) for each in games.values())
    if kept < published.games_played:
        raise BadSettings(
            "some games of these finals are no longer stored, so one entry's cannot be played "
            "alone. To play all again, run `trio-arena contest reopen` and then `close`"
        )
    if stage.gives_marks:
        _refuse_changed_baselines(contest, setup, replay)
    able = {
        key: each
        for key, each in present.items()
        if key in replay
        or (key in entrants and entrants[key].version == each.version and each.name not in unable)
    }
    entrants |= able

    def is_replayed(keys: Collection[str]) -> bool:
        return any(key in replay for key in keys) and all(key in able for key in keys)

    begun = {_company(table): table for table in _tables_of(games)}
    replaced = _void(games, entrants, lambda keys: is_replayed(keys) and bool({*keys} & {*anew}))
    tables = {_company(table): table for table in _tables_of(games)}
    for table in filter(is_replayed, stage.tables(entrants, setup.seed)):
        tables.setdefault(_company(table), begun.get(_company(table), table))

    wanted = FinalsSetup(setup.seed, contest.file.terms, replaying=sorted(replay))
    title = f"{stage.title}, being replayed"
    draft, drafted = await _take_up(contest, draft_key(stage.key), title, wanted)
    is_another = msgspec.convert(draft.setup, FinalsSetup) != wanted
    stale = _void(drafted, entrants, lambda keys: is_another or not is_replayed(keys))
    await contest.state.settle(draft.id, wanted, stale)
    for pairing, played in drafted.items():
        games[pairing] |= played
    league = _league(contest, stage, entrants, list(tables.values()), setup.games_per_table)
    results = LeagueResults(league, contest.store, draft.id, LeagueSetup(setup.seed), games)
    again = {entrants[key].name for key in replay}
    dropped = tuple(each for each in published.dropped if each.name not in again)
    return Finals(contest, stage, stored.id, setup, results, replaced, dropped)


def _refuse_changed_baselines(
    contest: Contest, setup: FinalsSetup, replay: Collection[str]
) -> None:
    for each in contest.file.marked_baselines:
        old = setup.finalists.get(each.key)
        if old is not None and old.version != each.version and each.key not in replay:
            raise BadSettings(
                printable(
                    f"the baseline {each.name} has changed since the others were marked against "
                    f"it. Put it back as it was, or pass --replay {each.name} to mark all anew"
                )
            )


async def _take_up(
    contest: Contest, key: str, title: str, first: FinalsSetup | None
) -> tuple[StoredContest, Games]:
    """The league of `key` with its results. A new one gets the setup `first`."""
    store = contest.store
    while (found := await store.resume_contest(KIND, lambda all: all[:1], key=key)) is None:
        await store.begin_contest(Ids().game_id(), kind=KIND, key=key, title=title, setup=first)
    return found[0], by_pairing(found[1])


async def _present(contest: Contest, stage: Stage) -> dict[str, Entrant]:
    """By key, everyone who can play today."""
    entries = [await contest.unpack(each) for each in await contest.finalists()]
    return {each.key: each for each in (*entries, *stage.field_of(contest, ()))}


def _league(
    contest: Contest,
    stage: Stage,
    entrants: dict[str, Entrant],
    tables: Sequence[tuple[str, ...]],
    games: int,
) -> League:
    league = League(
        key=stage.key,
        title=stage.title,
        settings=contest.file.settings,
        entrants=tuple(entrants.values()),
        games_per_pairing=games,
        tables=tuple(tables),
    )
    if stage.gives_marks:
        return attrs.evolve(league, format=GAUNTLET, most_crossed=MOST_CROSSED)
    return league


def _void(
    games: Games, entrants: dict[str, Entrant], is_void: Callable[[Collection[str]], bool]
) -> Void:
    """Take out of `games` the tables with any other version, and those whose keys are `is_void`."""
    current = {(key, each.version) for key, each in entrants.items()}
    keys = {each.name: key for key, each in entrants.items()}

    def goes(seated: Seated) -> bool:
        return not current >= {*seated} or is_void([key for key, _ in seated])

    def has_game(game: StoredGame) -> bool:
        return goes(tuple(zip((keys.get(n, "") for n in game.players), game.versions, strict=True)))

    gone = [pairing for pairing in games if goes(_seated(pairing))]
    return Void([f"{pairing}/{n}" for pairing in gone for n in games.pop(pairing)], has_game)


def _seated(pairing: str) -> Seated:
    """Who sat where, read from the key that a table's results are stored under."""
    return msgspec.json.decode(pairing, type=Seated)


def _tables_of(games: Games) -> list[tuple[str, ...]]:
    return [tuple(key for key, _ in _seated(pairing)) for pairing in games]


def _company(table: Sequence[str]) -> tuple[str, ...]:
    """What two tables have in common if they play the same games. A bot may sit twice at one."""
    return tuple(sorted(table) if len({*table}) == len(table) else table)
