"""What a league is, and reading one from its TOML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import attrs

from trio_arena.leagues.entrants import MOST_ENTRANTS, Entrant, read_entrants
from trio_arena.leagues.settings import (
    GameSettings,
    GameTable,
    read_game_settings,
    reading,
)
from trio_arena.ranking.pairing import most_swiss_rounds, usual_swiss_rounds
from trio_arena.ranking.schedule import GAUNTLET, ROUND_ROBIN, SWISS, count_pairings
from trio_arena.text import BadText
from trio_arena.toml_files import Text, choose, whole

FORMATS = (ROUND_ROBIN, SWISS, GAUNTLET)

_GAMES_PER_PAIRING = 20
_MOST_GAMES = 100_000_000


class _LeagueTable(GameTable, frozen=True, kw_only=True):
    format: Text = ROUND_ROBIN
    games_per_pairing: Annotated[int, whole(1, 1_000_000)] = _GAMES_PER_PAIRING
    rounds: Annotated[int, whole(1, MOST_ENTRANTS)] | None = None
    challenger: Text | None = None


@attrs.frozen(kw_only=True)
class League:
    """Who is to play whom, and at what."""

    #: Which stored league a run takes up. For a league's file, it is the full path.
    key: str
    title: str
    settings: GameSettings
    entrants: tuple[Entrant, ...]
    format: str = ROUND_ROBIN
    games_per_pairing: int = _GAMES_PER_PAIRING
    #: For a Swiss league.
    rounds: int | None = None
    #: For a gauntlet.
    challenger: str | None = None
    #: None draws one at the first run.
    seed: int | None = None
    #: In place of a format's schedule, the keys of those at each table, in their first seats.
    tables: tuple[tuple[str, ...], ...] | None = None
    #: With more entrants than this, its report has no cross table.
    most_crossed: int = MOST_ENTRANTS


def read_league(
    path: Path, options: Mapping[str, object] | None = None, *, sandbox: bool | None = None
) -> League:
    """Read and check the file, or raise `BadSettings`. Paths in it are from its own folder.

    `options` and `sandbox` take the place of the file's own.
    """
    with reading(path, _LeagueTable) as table:
        path, confined = path.resolve(), table.sandbox if sandbox is None else sandbox
        return _league(
            path, table, read_game_settings(table, path.parent, options, sandbox=confined)
        )


def _league(path: Path, table: _LeagueTable, settings: GameSettings) -> League:
    entrants = read_entrants(table, settings, path)
    names = [entrant.name for entrant in entrants]
    if len(names) < 2:
        raise BadText('a league needs two bots or more: under [bots], one NAME = "BOT" a line')
    form = choose(table.format, FORMATS, "format")
    for key, owner in (("rounds", SWISS), ("challenger", GAUNTLET)):
        if getattr(table, key) is not None and form != owner:
            raise BadText(f'{key} goes only with format = "{owner}"')
    if form == SWISS and (seats := settings.new_game().seats) != 2:
        raise BadText(f"a Swiss league is for games of two, and this one has {seats} seats")
    most = most_swiss_rounds(len(names))
    if (rounds := table.rounds or min(usual_swiss_rounds(len(names)), most)) > most:
        raise BadText(f"rounds must be a whole number from 1 to {most}, not {rounds}")
    if (challenger := table.challenger or names[0]) not in names:
        raise BadText(f"the challenger {challenger!r} is not among the bots")
    games = table.games_per_pairing
    if (total := games * count_pairings(form, len(names), rounds)) > _MOST_GAMES:
        raise BadText(
            f"that is {total:,} games, and the most is {_MOST_GAMES:,}; lower games-per-pairing"
        )
    return League(
        key=str(path),
        title=table.title_for(path),
        settings=settings,
        entrants=entrants,
        format=form,
        games_per_pairing=games,
        rounds=rounds if form == SWISS else None,
        challenger=challenger if form == GAUNTLET else None,
        seed=table.seed,
    )
