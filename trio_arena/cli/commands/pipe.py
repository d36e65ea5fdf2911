"""`trio-arena pipe BOT`."""

from collections.abc import Callable
from functools import cache

import click

from trio_arena.console.running import BadInput, Failure
from trio_arena.engine.bot import Bot
from trio_arena.engine.game import AnyGame
from trio_arena.failures import describe_failure
from trio_arena.games.catalog import GAMES, bots_for, create_typed_bot
from trio_arena.programs.bot_side import (
    BadMessage,
    print_traceback,
    serve_pipe,
    take_standard_streams,
)
from trio_arena.programs.game_loading import load_game
from trio_arena.programs.loading import as_imported_now, load_bot
from trio_arena.text import printable


@click.command("pipe")
@click.argument("bot", required=False)
@click.option("--game", metavar="FILE.py:CLASS", help="The rules, if the game is your own.")
def command(bot: str | None, game: str | None) -> None:
    """Run a bot over the bot pipe: JSON lines on stdin and stdout.

    BOT is a built-in bot or FILE.py:CLASS, and is each game's default if none is given.
    """
    if bot is not None and bot.startswith("cmd:"):
        raise click.UsageError("a cmd: bot speaks the pipe already, so run its command itself")
    if bot is not None and bot.startswith("dir:"):
        raise click.UsageError("name the folder's FILE.py:CLASS, or run its program itself")
    reader, writer = take_standard_streams()
    own_game = load_game(game)() if game else None
    if bot is not None and ":" in bot:
        loaded = load_bot(bot)
        if own_game is not None and (kind := as_imported_now(type(own_game))) is not type(own_game):
            own_game = kind()
        bot_for: Callable[[str], Bot] = lambda _name: loaded  # noqa: E731
    else:
        bot_for = _built_in(bot, own_game)
    try:
        serve_pipe(bot_for, own_game, reader, writer)
    except BadMessage as error:
        raise BadInput(str(error)) from None
    except (BrokenPipeError, BadInput):
        raise
    except Exception as error:
        if bot is not None and ":" in bot:
            print_traceback(error)
        raise Failure(f"the bot failed: {describe_failure(error)}") from None


def _built_in(bot: str | None, own_game: AnyGame | None) -> Callable[[str], Bot]:
    games = {name: new_game() for name, new_game in GAMES.items()}
    if own_game is not None:
        games[own_game.name] = own_game
    known = dict.fromkeys(name for game in games.values() for name in bots_for(game))
    if bot is not None and bot not in known and not bot.startswith("mcts-"):
        raise BadInput(f"there is no bot {bot!r}; choose from {', '.join(known)}")

    @cache
    def bot_for(name: str) -> Bot:
        try:
            return create_typed_bot(games.get(name, name), bot)
        except ValueError as error:
            raise BadInput(printable(f"cannot play {name!r}: {error}")) from None

    return bot_for
