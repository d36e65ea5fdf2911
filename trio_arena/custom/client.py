"""A console client for any game: it prints the view, and takes one of the legal actions."""

from typing import Any

import click
import msgspec
import trio

from trio_arena.contest import wire as pipe
from trio_arena.custom.link import next_message
from trio_arena.games.interface import AnyGame
from trio_arena.net.connection import Connection
from trio_arena.net.tasks import background
from trio_arena.text import printable

_RESULTS = {"win": "You win", "loss": "You lose"}
_MOVES_LISTED = 20


async def play(connection: Connection, game: AnyGame, lines: trio.abc.ReceiveChannel[str]) -> None:
    """Play one game. Raises `NetError`, or `trio.EndOfChannel` when the player quits."""
    click.echo("Waiting for an opponent.")
    message, fields = await next_message(connection, game)
    while not isinstance(message, pipe.End):
        # The game may end while the player thinks, which withdraws the question.
        async with background() as keyboard:
            if isinstance(message, pipe.Start):
                order = "second" if message.seat else "first"
                click.echo(printable(f"You play {order}, against {fields.get('opponent')}."))
            elif message is not None:
                keyboard.start_soon(_ask_move, connection, game, fields["view"], lines)
            message, fields = await next_message(connection, game)
    if "view" in fields:
        _draw(game, fields["view"])
    why = "" if fields.get("reason", "played") == "played" else f" ({fields['reason']})"
    click.echo(printable(f"{_RESULTS.get(message.result, 'Nobody wins')}{why}."))


async def ask(question: str, lines: trio.abc.ReceiveChannel[str]) -> str:
    """Raises `trio.EndOfChannel` when the player quits."""
    click.echo(f"{question}> ", nl=False)
    answer = " ".join((await lines.receive()).replace(",", " ").lower().split())
    if answer in ("quit", "exit"):
        raise trio.EndOfChannel
    return answer


async def _ask_move(
    connection: Connection, game: AnyGame, view: object, lines: trio.abc.ReceiveChannel[str]
) -> None:
    _draw(game, view)
    actions = [msgspec.to_builtins(action) for action in game.legal_actions(view)]
    moves = {_spell(action): action for action in actions}
    question = printable(f"Your move ({' '.join(actions[0] if actions else ())})")
    while (typed := await ask(question, lines)) not in moves:
        more = ", …" if len(moves) > _MOVES_LISTED else ""
        click.echo(printable(f"Choose from: {', '.join(list(moves)[:_MOVES_LISTED])}{more}"))
    connection.send(pipe.answer(moves[typed]))


def _spell(value: Any) -> str:
    """An action as it is typed: its values in order, with spaces between."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return " ".join(map(_spell, value))
    return " ".join(str(value).replace(",", " ").lower().split())


def _draw(game: AnyGame, view: object) -> None:
    has_picture = type(view).__str__ is not object.__str__
    text = str(view) if has_picture else msgspec.json.encode(game.view_to_json(view)).decode()
    click.echo("\n".join(["", *map(printable, text.splitlines())]))
