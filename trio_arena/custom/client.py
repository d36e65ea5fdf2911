"""A console client for any game: it prints the view, and takes one of the legal actions."""

from collections.abc import Collection
from typing import Any

import click
import msgspec

from trio_arena.console.prompts import Prompter
from trio_arena.custom.link import next_message
from trio_arena.engine.game import AnyGame
from trio_arena.net.connection import Connection
from trio_arena.net.tasks import background
from trio_arena.programs import wire as pipe
from trio_arena.text import printable

_RESULTS = {"win": "You win", "loss": "You lose"}
_MOVES_LISTED = 20


async def play(connection: Connection, game: AnyGame, prompter: Prompter) -> None:
    """Play one game. Raises `NetError` or `Quit`."""

    async def attend(message: pipe.Message | None, view: object) -> None:
        if isinstance(message, pipe.Place | pipe.Turn):
            await _ask_move(connection, game, view, prompter)
        await prompter.refuse_moves()

    click.echo("Waiting for an opponent.")
    message: pipe.Message | None = None
    fields: dict[str, Any] = {}
    while not isinstance(message, pipe.End):
        # The game may end while the player thinks, which withdraws the question.
        async with background() as keyboard:
            keyboard.start_soon(attend, message, fields.get("view"))
            message, fields = await next_message(connection, game)
        if isinstance(message, pipe.Start):
            order = "second" if message.seat else "first"
            click.echo(printable(f"You play {order}, against {fields.get('opponent')}."))
    if "view" in fields:
        _draw(game, fields["view"])
    why = "" if fields.get("reason", "played") == "played" else f" ({fields['reason']})"
    click.echo(printable(f"{_RESULTS.get(message.result, 'Nobody wins')}{why}."))


async def _ask_move(
    connection: Connection, game: AnyGame, view: object, prompter: Prompter
) -> None:
    _draw(game, view)
    actions = [msgspec.to_builtins(action) for action in game.legal_actions(view)]
    moves = {_spell(action): action for action in actions}
    question = printable(f"Your move ({' '.join(actions[0] if actions else ())})")
    while (meant := _meant(_spell(await prompter.ask(question)), moves)) is None:
        more = ", …" if len(moves) > _MOVES_LISTED else ""
        click.echo(printable(f"Choose from: {', '.join(list(moves)[:_MOVES_LISTED])}{more}"))
    connection.send(pipe.answer(moves[meant]))


def _meant(typed: str, moves: Collection[str]) -> str | None:
    """Letter case counts only where it tells two moves apart, as in chess's bxc3 and Bxc3."""
    alike = [move for move in moves if move.lower() == typed.lower()]
    if len(alike) == 1:
        return alike[0]
    return typed if typed in alike else None


def _spell(value: Any) -> str:
    """An action as it is typed: its values in order, with spaces between."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return " ".join(map(_spell, value))
    return " ".join(str(value).replace(",", " ").split())


def _draw(game: AnyGame, view: object) -> None:
    has_picture = type(view).__str__ is not object.__str__
    text = str(view) if has_picture else msgspec.json.encode(game.view_to_json(view)).decode()
    click.echo("\n".join(["", *map(printable, text.splitlines())]))
