"""The built-in games, by the name that commands and stored games use, and their bots.

The keys of `CATALOG` are the only names of games that may come from the network.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from trio_arena.engine import traits
from trio_arena.engine.bot import SETUPS, Bot, RandomBot, give
from trio_arena.engine.entry import Entry
from trio_arena.engine.game import AnyGame, GameFactory
from trio_arena.engine.mcts import MOST_PLAYOUTS, Mcts
from trio_arena.games import leduc_poker, light_cycles, othello, relay, warfare
from trio_arena.games.battleships import entry as battleships
from trio_arena.games.openspiel import game as openspiel
from trio_arena.games.openspiel.names import PREFIX, Unplayable, full_name
from trio_arena.games.tictactoe import entry as tictactoe

#: What the name of each of OpenSpiel's games begins with.
OPENSPIEL = PREFIX

_ENTRIES = (
    tictactoe.ENTRY,
    *battleships.ENTRIES,
    othello.ENTRY,
    leduc_poker.ENTRY,
    light_cycles.ENTRY,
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
    return type(game) in (_CLASSES.get(game.name), openspiel.OpenSpielGame, openspiel.OpenGame)


def rules_of(game: AnyGame) -> str:
    """Whose rules a record says it was played by: a built-in game's name, or else "own:CLASS"."""
    return game.name if is_built_in(game) else f"own:{type(game).__name__}"


def entry_of(game: AnyGame) -> Entry:
    """A game that extends a built-in one shares its entry. Any other gets the defaults."""
    if isinstance(game, openspiel.OpenSpielGame):
        return openspiel.entry_for(game.name)
    extends = isinstance(game, _CLASSES.get(game.name, ()))
    return CATALOG[game.name] if extends else _default_entry(game)


def _default_entry(game: AnyGame) -> Entry:
    first_paragraph = inspect.cleandoc(type(game).__doc__ or "").partition("\n\n")[0]
    return Entry(
        new=type(game),
        blurb=" ".join(first_paragraph.split()),
        bots={"mcts": Mcts} if traits.from_view(game) else {},
    )


def entry_for_rules(rules: str) -> Entry | None:
    """The entry that rebuilds a stored game, given its `rules`. It never runs a user's code.

    There is none for a game of the user's own, nor for one of OpenSpiel's that cannot be made
    here, for which `openspiel_entry` tells why.
    """
    if rules.startswith(OPENSPIEL):
        with suppress(Unplayable):
            return openspiel_entry(rules)
    return CATALOG.get(rules)


def openspiel_entry(typed: str, options: Mapping[str, object] | None = None) -> Entry:
    """The entry of "openspiel:NAME", with `options` as parameters. Raises `Unplayable`.

    Parameters can ask for a game of any size, so never pass text from the network.
    """
    return openspiel.entry_for(full_name(typed, options))


def whole_game(game: AnyGame, names: Sequence[str]) -> str:
    """Draw a game for a terminal, with nothing hidden."""
    return entry_of(game).draw(game, names)


def bots_for(game: AnyGame) -> dict[str, Callable[[], Bot]]:
    """The bots that can play `game`, weakest first. They may keep it, so pass a new one."""
    return {"random": partial(RandomBot, game), **entry_of(game).bots}


def default_bot(game: AnyGame) -> str:
    """The name of the bot that plays when none is named."""
    return entry_of(game).default_bot


def learns(game: AnyGame, bot: str) -> bool:
    """Whether `bot` names a built-in bot whose play depends on the games that it has seen."""
    return bot in entry_of(game).learning_bots


def create_bot(game: AnyGame | str, name: str | None = None, *, playouts: int | None = None) -> Bot:
    """Make a built-in bot, to play against or to build on.

    Args:
        game: A built-in game's name, or a new instance of any game, which the bot may keep.
        name: One of those that `trio-arena bots` lists. None gives the game's default.
        playouts: Holds `mcts` to so many for each move, whatever time they take, so that one
            seed gives one game.

    Raises:
        ValueError: There is no such game or bot.
    """
    if isinstance(game, str):
        if game not in GAMES and not game.startswith(OPENSPIEL):
            raise ValueError(f"there is no such game; choose from {', '.join(GAMES)}")
        game = GAMES[game]() if game in GAMES else openspiel_entry(game).new()
    bots = bots_for(game)
    if name is None:
        name = default_bot(game)
    if name not in bots:
        why = " (mcts needs a game with `from_view`)" if name == "mcts" else ""
        raise UnknownBot(
            f"there is no such bot for {game.name}{why}; choose from {', '.join(bots)}"
        )
    bot = bots[name]()
    if playouts is not None:
        if not isinstance(bot, Mcts):
            raise UnknownBot(f"only mcts takes a count of playouts, and this is {name}")
        if not 1 <= playouts <= MOST_PLAYOUTS:
            raise UnknownBot(f"mcts takes from 1 to {MOST_PLAYOUTS:,} playouts")
        bot = Mcts(playouts)
    give(bot, rules=game)
    return bot


def create_typed_bot(game: AnyGame | str, text: str | None) -> Bot:
    """Like `create_bot`, and it also takes a count of playouts, as in "mcts-500".

    Such a bot heeds no clock, so never pass text from the network.
    """
    counted = re.fullmatch(r"mcts-([0-9]{1,12})", text or "")
    return create_bot(game, "mcts", playouts=int(counted[1])) if counted else create_bot(game, text)
