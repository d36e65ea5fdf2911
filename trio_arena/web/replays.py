"""Finished games as JSON. The rules replay each one here, so that a page need not know them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Battleships, shot_to_json
from trio_arena.games.battleships.grid import SIZE
from trio_arena.games.battleships.rules import RULE_SETS, RuleSet
from trio_arena.games.catalog import STORED
from trio_arena.games.interface import AnyGame
from trio_arena.games.tictactoe import TicTacToe
from trio_arena.games.warfare import Warfare
from trio_arena.hall.journal import Move, replay
from trio_arena.store.archive import StoredGame
from trio_arena.strategies.battleships.heat import heat_map

_HEAT_MAPS_KEPT = 1024


class NoHeatMap(Exception):
    """The message says why."""


def summary(stored: StoredGame) -> dict[str, Any]:
    return {
        "id": stored.id,
        "status": "finished",
        "system": stored.system,
        "game": stored.game,
        "players": stored.players,
        "started": stored.started,
        "ended": stored.ended,
        "move_count": stored.move_count,
        "result": stored.result,
    }


def whole(stored: StoredGame, moves: Sequence[Move]) -> bytes:
    """Encode a game with its moves. Raises `RuleError` if they do not fit its rules."""
    game = STORED[stored.game]() if stored.game in STORED else None
    steps = [
        {"seat": seat, "action": action, **(_play(game, seat, action) if game else {})}
        for seat, action in moves
    ]
    document = {**summary(stored), "moves": steps}
    if isinstance(game, Battleships):
        document["fleets"] = [board.ships for board in game.boards]
    return msgspec.json.encode(document)


def _play(game: AnyGame, seat: int, action: object) -> dict[str, object]:
    """Make the move, and tell what it changed."""
    before = dict(game.fighters) if isinstance(game, Warfare) else {}
    outcome = game.apply(seat, game.parse_action(action))
    match game, outcome:
        case Battleships(), [Shot() as shot]:
            return {"shot": shot_to_json(shot)}
        case TicTacToe(board=board), _:
            return {"board": board}
        case Warfare(fighters=after), _:
            changed = [fighter for at, fighter in after.items() if before.get(at) is not fighter]
            return {"changed": changed, "removed": seat not in after}
    return {}


def heat(stored: StoredGame, moves: Sequence[Move], number: int) -> bytes:
    """Encode how much `best` would have wanted each cell at move `number`, counted from 0."""
    if stored.game not in RULE_SETS:
        raise NoHeatMap("only Battleships has heat maps")
    if number >= len(moves):
        raise NoHeatMap(f"this game has {len(moves)} moves, counted from 0")
    game, seat = replay(STORED[stored.game], moves[:number]), moves[number].seat
    assert isinstance(game, Battleships)
    if game.placing:
        raise NoHeatMap("that move is not a shot")
    rows = _heat_rows(game.rules, game.view(seat).shots)
    return msgspec.json.encode({"move": number, "seat": seat, "heat": rows})


@lru_cache(_HEAT_MAPS_KEPT)
def _heat_rows(rules: RuleSet, shots: tuple[Shot, ...]) -> list[list[float]]:
    cells = [round(weight, 4) for weight in heat_map(rules, shots)]
    return [cells[start : start + SIZE] for start in range(0, len(cells), SIZE)]
