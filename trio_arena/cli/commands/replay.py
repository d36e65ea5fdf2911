"""`trio-arena replay`."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from trio_arena.cli.stored import game_to_json, print_json, stored_games
from trio_arena.console import boards, options
from trio_arena.console.running import BadInput
from trio_arena.contest.loading import load_game
from trio_arena.games.battleships.board import Shot
from trio_arena.games.battleships.game import Battleships
from trio_arena.games.catalog import STORED, GameFactory
from trio_arena.games.interface import RuleError
from trio_arena.hall.journal import Move
from trio_arena.store import archive
from trio_arena.text import excerpt, printable

_KEYS = "Enter or →: next   b or ←: back   e: end   s: start   q: quit"
_STEPS = {
    **dict.fromkeys(("\r", "\n", " ", "\x1b[C", "\xe0M"), 1),
    **dict.fromkeys(("b", "\x1b[D", "\xe0K"), -1),
    "e": sys.maxsize,
    "s": -sys.maxsize,
}
# Keys that are held down arrive several to a read.
_KEY = re.compile(r"\x1b\[[0-9;]*.|\xe0.|.", re.DOTALL)


@click.command("replay")
@click.argument("game_id", metavar="ID")
@options.data_option
@click.option("--json", "as_json", is_flag=True, help="Export the game and its actions.")
@click.option("--last", is_flag=True, help="Show only the final position.")
@click.option("--game", metavar="FILE_OR_MODULE:CLASS", help="The rules, for a game of your own.")
def command(game_id: str, data: Path | None, as_json: bool, last: bool, game: str | None) -> None:
    """Step through a stored game, or export it."""
    with stored_games(data) as db:
        found = archive.load(db, _key(game_id))
    if found is None:
        raise BadInput(f"there is no stored game {game_id!r}; `trio-arena games` lists them")
    stored, moves = found
    if as_json:
        actions = [move._asdict() for move in moves]
        return print_json({**game_to_json(stored), "actions": actions})
    new_game = STORED.get(stored.game) if game is None else load_game(game)
    pictures = _pictures(new_game, stored.players, moves)
    pictures[-1] += "\n" + printable(f"Result: {stored.result.describe(stored.players)}")
    if new_game is None:
        click.echo("To see the positions as well, give the rules with --game.", err=True)
    if last:
        return click.echo(pictures[-1])
    if sys.stdin.isatty() and sys.stdout.isatty():
        return _step_through(pictures)
    return click.echo("\n\n".join(pictures))


def _key(typed: str) -> str | int:
    """A game's id has 14 characters, so a shorter run of digits is its number."""
    key = printable(typed.strip().lower())
    return int(key) if re.fullmatch("[0-9]{1,13}", key) else key


def _pictures(new_game: GameFactory | None, names: list[str], moves: Sequence[Move]) -> list[str]:
    """The position before the first move, and after each."""
    game = None if new_game is None else new_game()
    pictures = ["Start" + ("" if game is None else "\n" + boards.whole_game(game, names))]
    for number, (seat, action) in enumerate(moves, 1):
        what, position = excerpt(archive.to_json(action).encode(), 60), ""
        if game is not None:
            try:
                outcome = game.apply(seat, game.parse_action(action))
            except RuleError as error:
                raise BadInput(f"move {number} does not fit these rules: {error}") from None
            if isinstance(game, Battleships):
                what = _battleships_move(game, outcome)
            position = "\n" + boards.whole_game(game, names)
        pictures.append(
            printable(f"Move {number} of {len(moves)}, {names[seat]}: {what}") + position
        )
    return pictures


def _battleships_move(game: Battleships, shots: Sequence[object]) -> str:
    match shots:
        case [Shot() as shot]:
            return f"{game.rules.cell_name(shot.cell)}, {shot.result}"
    return "placing"


def _step_through(pictures: Sequence[str]) -> None:
    screen, index = boards.Screen(), 0
    while True:
        screen.show(f"{pictures[index]}\n{_KEYS}")
        try:
            typed = click.getchar()
        except EOFError:
            return
        for key in _KEY.findall(typed):
            if key == "q" or (key in ("\r", "\n") and index == len(pictures) - 1):
                return
            index = max(0, min(len(pictures) - 1, index + _STEPS.get(key, 0)))
