"""The built-in games, by the name that commands and stored games use, and their bots.

These names are the only ones that may come from the network.
"""

from collections.abc import Callable, Sequence
from functools import partial

from trio_arena.engine.bot import SETUPS, Bot, RandomBot
from trio_arena.engine.entry import Entry
from trio_arena.engine.game import AnyGame, GameFactory
from trio_arena.games import relay, warfare
from trio_arena.games.battleships import entry as battleships
from trio_arena.games.tictactoe import entry as tictactoe

_ENTRIES = (
    tictactoe.ENTRY,
    *battleships.ENTRIES,
    warfare.ENTRY,
    relay.ENTRY,
)

CATALOG = {entry.new().name: entry for entry in _ENTRIES}
#: The games that bots play.
GAMES: dict[str, GameFactory] = {n: entry.new for n, entry in CATALOG.items() if entry.for_bots}

_CLASSES = {name: type(entry.new()) for name, entry in CATALOG.items()}
SETUPS.update((name, entry.setup) for name, entry in CATALOG.items() if entry.setup)


class UnknownBot(ValueError):
    """There is no such built-in bot. The message lists those that there are."""


def is_built_in(game: AnyGame) -> bool:
    """False for a game of the user's own, whatever it calls itself."""
    return type(game) is _CLASSES.get(game.name)


def rules_of(game: AnyGame) -> str:
    """Whose rules a record says it was played by: a key of `CATALOG`, or else "own:CLASS"."""
    return game.name if is_built_in(game) else f"own:{type(game).__name__}"


def entry_of(game: AnyGame) -> Entry:
    """A game that extends a built-in one shares its entry. Any other gets the defaults."""
    extends = isinstance(game, _CLASSES.get(game.name, ()))
    return CATALOG[game.name] if extends else Entry(new=type(game))


def whole_game(game: AnyGame, names: Sequence[str]) -> str:
    """Draw a game for a terminal, with nothing hidden."""
    return entry_of(game).draw(game, names)


def bots_for(game: AnyGame) -> dict[str, Callable[[], Bot]]:
    """The bots that can play `game`, weakest first. They may keep it, so pass a new one."""
    return {"random": partial(RandomBot, game), **entry_of(game).bots}


def strongest(game: AnyGame) -> str:
    return list(bots_for(game))[-1]


def create_bot(game: AnyGame | str, name: str | None = None) -> Bot:
    """Make a built-in bot, to play against or to build on.

    Args:
        game: A built-in game's name, or a new instance of any game, which the bot may keep.
        name: One of those that `trio-arena bots` lists. None gives the game's default.

    Raises:
        ValueError: There is no such game or bot.
    """
    if isinstance(game, str):
        if game not in GAMES:
            raise ValueError(f"there is no such game; choose from {', '.join(GAMES)}")
        game = GAMES[game]()
    bots = bots_for(game)
    if name is None:
        name = strongest(game)
    if name not in bots:
        raise UnknownBot(f"there is no such bot for {game.name}; choose from {', '.join(bots)}")
    return bots[name]()
