"""Finished games: adding, listing, opening and deleting them."""

import sqlite3
from collections.abc import Iterable
from typing import Any

import attrs
import msgspec

from trio_arena.engine.game import AnyGame, GameFactory, Result, RuleError
from trio_arena.engine.records import GameRecord
from trio_arena.engine.rules import with_options
from trio_arena.engine.session import Move, replay
from trio_arena.games.catalog import CATALOG
from trio_arena.store.schema import FORMAT_1_GAMES
from trio_arena.store.structs import GameDetails, encode_details, to_json
from trio_arena.text import canonical_name

_HOSTS_OF_ANY_GAME = ("custom", "league")
_UNKNOWN_RULES = "own:"
_SUMMARY = (
    "number, id, system, game, private, players, winner, reason, aborted, started, ended,"
    " move_count, details, rules"
)


@attrs.frozen
class StoredGame:
    """A finished game, without its moves. `number` rises with each, and serves for paging."""

    number: int
    id: str
    system: str
    game: str
    private: bool
    players: list[str]
    result: Result
    started: float
    ended: float
    move_count: int
    #: Whose rules it was played by: a built-in game's name, or "own:" and perhaps a class's.
    rules: str
    options: dict[str, Any]
    #: Of its dice, if it used any.
    seed: int | None

    def new_game(self, factory: GameFactory) -> AnyGame:
        """The game before its first move, given the class that it was played by.

        Raises `BadOption` if the stored options do not fit that class.
        """
        return with_options(factory, self.options)(self.seed)


def add(db: sqlite3.Connection, record: GameRecord) -> None:
    """Archive a finished game. A second record of one game replaces the first."""
    assert record.result is not None
    names = [player.name for player in record.players]
    db.execute(
        "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id)"
        " DO UPDATE SET winner = excluded.winner, reason = excluded.reason,"
        " aborted = excluded.aborted, move_count = excluded.move_count,"
        " moves = excluded.moves, details = excluded.details",
        (
            record.id,
            record.options.system,
            record.game,
            record.options.private,
            to_json(names),
            record.result.winner,
            record.result.reason,
            record.result.aborted,
            record.started,
            record.ended,
            len(record.moves),
            to_json(record.moves),
            record.rules,
            encode_details(record),
        ),
    )
    db.executemany(
        "INSERT OR IGNORE INTO game_players SELECT ?, number FROM games WHERE id = ?",
        [(canonical_name(name), record.id) for name in names],
    )


def latest(
    db: sqlite3.Connection,
    *,
    limit: int = 20,
    before: int | None = None,
    system: str | None = None,
    game: str | None = None,
    player: str | None = None,
    with_private: bool = False,
) -> list[StoredGame]:
    """List games, newest first, from the one below the number `before`."""
    filters = {
        "number < ?": before,
        "system = ?": system,
        "game = ?": game,
        "name = ?": player and canonical_name(player),
        "private = ?": None if with_private else False,
    }
    given = {clause: value for clause, value in filters.items() if value is not None}
    source = "games" if player is None else "game_players CROSS JOIN games USING (number)"
    rows = db.execute(
        f"SELECT {_SUMMARY} FROM {source} WHERE {' AND '.join(given) or 1}"
        " ORDER BY number DESC LIMIT ?",
        (*given.values(), limit),
    )
    return [_summary(row) for row in rows]


def load(db: sqlite3.Connection, game_id: str | int) -> tuple[StoredGame, list[Move]] | None:
    """Open a game by its id, or by its number."""
    column = "number" if isinstance(game_id, int) else "id"
    row = db.execute(
        f"SELECT {_SUMMARY}, moves FROM games WHERE {column} = ?", (game_id,)
    ).fetchone()
    if row is None:
        return None
    stored, moves = _summary(row[:-1]), msgspec.json.decode(row[-1], type=list[Move])
    if row[-2] is None and stored.system in _HOSTS_OF_ANY_GAME and stored.rules in CATALOG:
        try:
            replay(CATALOG[stored.rules].new, moves)
        except RuleError:  # format 1 let a user's game pass for the built-in one of its name
            stored = attrs.evolve(stored, rules=_UNKNOWN_RULES)
    return stored, moves


def newest_beyond(db: sqlite3.Connection, keep: int) -> int | None:
    """The number of the newest game that is not among the newest `keep`."""
    query = "SELECT number FROM games ORDER BY number DESC LIMIT 1 OFFSET ?"
    number: int | None = (db.execute(query, (keep,)).fetchone() or (None,))[0]
    return number


def delete(db: sqlite3.Connection, numbers: Iterable[int]) -> int:
    """Delete the games with these numbers, and return how many there were."""
    deleted = 0
    for number in numbers:
        if row := db.execute("SELECT players FROM games WHERE number = ?", (number,)).fetchone():
            db.executemany(
                "DELETE FROM game_players WHERE name = ? AND number = ?",
                [(canonical_name(name), number) for name in msgspec.json.decode(row[0])],
            )
            deleted += db.execute("DELETE FROM games WHERE number = ?", (number,)).rowcount
    return deleted


def delete_oldest(db: sqlite3.Connection) -> None:
    delete(db, db.execute("SELECT min(number) FROM games").fetchone())


def _summary(row: tuple[Any, ...]) -> StoredGame:
    number, game_id, system, game, private, players, winner, reason, aborted, *rest, more, rules = (
        row
    )
    details = msgspec.json.decode(more or "{}", type=GameDetails)
    seed = None if details.seed is None else int(details.seed)
    result = Result(
        winner, reason, aborted=bool(aborted), scores=details.scores, forfeited=details.forfeited
    )
    names = msgspec.json.decode(players)
    started, ended, move_count = rest
    rules = rules or (game if game in FORMAT_1_GAMES else _UNKNOWN_RULES)
    return StoredGame(
        number,
        game_id,
        system,
        game,
        bool(private),
        names,
        result,
        started,
        ended,
        move_count,
        rules,
        details.options,
        seed,
    )
