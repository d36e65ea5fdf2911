"""Finished games as JSON. The rules replay each one here, so that a page need not know them."""

from collections.abc import Sequence
from typing import Any

import msgspec

from trio_arena.engine.records import result_to_json
from trio_arena.engine.session import Move, Session, replay
from trio_arena.games.catalog import CATALOG
from trio_arena.store.archive import StoredGame


class NoHeatMap(Exception):
    """The message says why."""


def summary(stored: StoredGame) -> dict[str, Any]:
    return {
        "id": stored.id,
        "status": "finished",
        "system": stored.system,
        "game": stored.game,
        "rules": stored.rules,
        "players": stored.players,
        "started": stored.started,
        "ended": stored.ended,
        "move_count": stored.move_count,
        "result": result_to_json(stored.result),
    }


def whole(stored: StoredGame, moves: Sequence[Move]) -> bytes:
    """Encode a game with its moves. Raises `RuleError` if they do not fit its rules."""
    steps = [{"seat": seat, "action": action} for seat, action in moves]
    document = {**summary(stored), "moves": steps}
    if (entry := CATALOG.get(stored.rules)) is not None:
        game = stored.new_game(entry.new)
        frame = entry.frames(game)
        for step, (move, events) in zip(steps, Session(game).replay(moves), strict=True):
            step.update(frame(move.seat, events))
        document.update(entry.revealed(game))
    return msgspec.json.encode(document)


def heat(stored: StoredGame, moves: Sequence[Move], number: int) -> bytes:
    """Encode how much `best` would have wanted each cell at move `number`, counted from 0."""
    entry = CATALOG.get(stored.rules)
    if entry is None or entry.heat is None:
        raise NoHeatMap("this game has no heat maps")
    if number >= len(moves):
        raise NoHeatMap(f"this game has {len(moves)} moves, counted from 0")
    seat = moves[number].seat
    if (rows := entry.heat(replay(entry.new, moves[:number]).game, seat)) is None:
        raise NoHeatMap("that move is not a shot")
    return msgspec.json.encode({"move": number, "seat": seat, "heat": rows})
