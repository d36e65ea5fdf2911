"""`trio-arena replay`."""

import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
import msgspec

from trio_arena.cli.stored import file_in, game_to_json, print_json
from trio_arena.console import options
from trio_arena.console.running import BadInput
from trio_arena.console.screen import Screen
from trio_arena.engine.game import GameFactory, RuleError
from trio_arena.engine.session import Move, Session
from trio_arena.games.catalog import CATALOG, entry_of, whole_game
from trio_arena.programs.game_loading import load_game
from trio_arena.store.history import open_archive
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
    with open_archive(file_in(data)) as archive:
        found = archive.load(_key(game_id))
    if found is None:
        raise BadInput(f"there is no stored game {game_id!r}; `trio-arena games` lists them")
    stored, moves = found
    if as_json:
        actions = [move._asdict() for move in moves]
        return print_json({**game_to_json(stored), "actions": actions})
    entry = CATALOG.get(stored.rules)
    new_game = load_game(game) if game else entry.new if entry else None
    pictures = _pictures(new_game and partial(stored.new_game, new_game), stored.players, moves)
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

    def heading(number: int, what: str | None = None) -> str:
        seat, action = moves[number - 1]
        what = what or excerpt(msgspec.json.encode(action), 60)
        return printable(f"Move {number} of {len(moves)}, {names[seat]}: {what}")

    if new_game is None:
        return ["Start", *map(heading, range(1, len(moves) + 1))]
    game = new_game()
    entry, pictures = entry_of(game), ["Start\n" + whole_game(game, names)]
    try:
        for _, events in Session(game).replay(moves):
            what = entry.describe_move and entry.describe_move(game, events)
            pictures.append(f"{heading(len(pictures), what)}\n{entry.draw(game, names)}")
    except RuleError as error:
        raise BadInput(f"move {len(pictures)} does not fit these rules: {error}") from None
    return pictures


def _step_through(pictures: Sequence[str]) -> None:
    screen, index = Screen(), 0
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
