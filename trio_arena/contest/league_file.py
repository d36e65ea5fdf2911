"""What a league is, and reading one from its TOML file."""

from collections.abc import Mapping
from pathlib import Path

import attrs

from trio_arena.contest.entrants import Entrant, misplaced, read_entrants
from trio_arena.contest.settings import (
    GAME_KEYS,
    BadSettings,
    GameSettings,
    TomlTable,
    read_game_settings,
    read_text,
    read_whole,
    reading,
)
from trio_arena.ranking.pairing import most_swiss_rounds, usual_swiss_rounds
from trio_arena.ranking.schedule import GAUNTLET, ROUND_ROBIN, SWISS, count_pairings
from trio_arena.text import printable
from trio_arena.toml_files import choose, plain_word

FORMATS = (ROUND_ROBIN, SWISS, GAUNTLET)

_KEYS = ("title", *GAME_KEYS, "format", "games-per-pairing", "rounds", "challenger", "seed", "bots")
_GAMES_PER_PAIRING = 20
_MOST_GAMES_PER_PAIRING = 1_000_000
_MOST_GAMES = 100_000_000
_LONGEST_TITLE = 100


@attrs.frozen(kw_only=True)
class League:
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


def read_league(
    path: Path, options: Mapping[str, object] | None = None, *, sandbox: bool = False
) -> League:
    """Read and check the file, or raise `BadSettings`. Paths in it are from its own folder.

    `options` take the place of the game's options in the file, and `sandbox` turns that on.
    """
    with reading(path, _KEYS) as table:
        return _league(path.resolve(), table | ({"sandbox": True} if sandbox else {}), options)


def read_title(table: TomlTable, path: Path) -> str:
    return printable(read_text(table, "title", path.name))[:_LONGEST_TITLE]


def refuse_misplaced_game(table: TomlTable) -> None:
    """Raise `BadSettings` if `game` was written below a heading, where TOML makes it an entry."""
    for heading in ("bots", "options"):
        if "game" not in table and _entry(table, heading, "game"):
            raise misplaced("game", heading)


def _league(path: Path, table: TomlTable, options: Mapping[str, object] | None) -> League:
    refuse_misplaced_game(table)
    settings = read_game_settings(table, path.parent, options)
    entrants = read_entrants(table, settings, _KEYS)
    names = [entrant.name for entrant in entrants]
    if len(names) < 2:
        raise BadSettings('a league needs two bots or more: under [bots], one NAME = "BOT" a line')
    form = choose(read_text(table, "format", ROUND_ROBIN), FORMATS, "format")
    for key, owner in (("rounds", SWISS), ("challenger", GAUNTLET)):
        if key in table and form != owner:
            raise BadSettings(f'{key} goes only with format = "{owner}"')
    if form == SWISS and (seats := settings.rules().seats) != 2:
        raise BadSettings(f"a Swiss league is for games of two, and this one has {seats} seats")
    stray = _entry(table, "bots", "challenger")
    if form == GAUNTLET and "challenger" not in table and stray in names:
        raise misplaced("challenger")
    most = most_swiss_rounds(len(names))
    rounds = read_whole(table, "rounds", min(usual_swiss_rounds(len(names)), most), 1, most)
    challenger = read_text(table, "challenger", names[0])
    if challenger not in names:
        raise BadSettings(f"the challenger {challenger!r} is not among the bots")
    games = read_whole(table, "games-per-pairing", _GAMES_PER_PAIRING, 1, _MOST_GAMES_PER_PAIRING)
    if (total := games * count_pairings(form, len(names), rounds)) > _MOST_GAMES:
        raise BadSettings(
            f"that is {total:,} games, and the most is {_MOST_GAMES:,}; lower games-per-pairing"
        )
    return League(
        key=str(path),
        title=read_title(table, path),
        settings=settings,
        entrants=entrants,
        format=form,
        games_per_pairing=games,
        rounds=rounds if form == SWISS else None,
        challenger=challenger if form == GAUNTLET else None,
        seed=read_whole(table, "seed", 0, -(2**128), 2**128) if "seed" in table else None,
    )


def _entry(table: TomlTable, heading: str, key: str) -> object:
    """The value of `key` under a heading, however it is spelled."""
    under = table.get(heading)
    found = under.items() if isinstance(under, dict) else ()
    return next((value for name, value in found if plain_word(name) == key), None)
