"""The bot pipe's messages, as a referee sends and reads them. Each is one line of JSON."""

import msgspec

from trio_arena.games.interface import AnyGame, RuleError
from trio_arena.strategies.bot import is_placing
from trio_arena.text import BadText, json_object

LONGEST_LINE = 64 * 1024


def start(game: str, seat: int, seed: int) -> bytes:
    return msgspec.json.encode({"type": "start", "game": game, "seat": seat, "seed": seed})


def prompt(game: AnyGame, view: object) -> bytes:
    if is_placing(view):
        return b'{"type":"place"}'
    return msgspec.json.encode({"type": "turn", "view": game.view_to_json(view)})


def end(result: str, **more: object) -> bytes:
    return msgspec.json.encode({"type": "end", "result": result, **more})


def read_action(game: AnyGame, line: bytes) -> object:
    """Read a bot's answer, or raise `RuleError`."""
    try:
        return game.parse_action(json_object(line))
    except BadText as error:
        raise RuleError(str(error)) from None
