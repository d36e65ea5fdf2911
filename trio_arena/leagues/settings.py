"""The settings that league and contest files share, read with errors that say what to change."""

import glob
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import attrs
import msgspec
from msgspec import Meta

from trio_arena.engine.options import GameMaker, options_for, options_of
from trio_arena.games.catalog import CATALOG, GAMES, OPENSPIEL, bot_family
from trio_arena.programs.faults import BadProgram
from trio_arena.programs.sources import Source, class_file, class_source
from trio_arena.referee.game_loading import load_game
from trio_arena.referee.limits import BotLimits
from trio_arena.referee.loading import LoadError
from trio_arena.referee.orders import WorkerConfig
from trio_arena.text import BadText, printable
from trio_arena.toml_files import (
    Entries,
    Flag,
    Seconds,
    Table,
    Text,
    convert,
    plain_word,
    read_toml,
    whole,
)

MOST_OPENING_MOVES = 10_000

_LONGEST_TITLE = 100
_USUAL = BotLimits()

Patterns = Annotated[Text | list[Text], Meta(description='a list of files, as in ["data/*.txt"]')]


class BadSettings(LoadError):
    """A league's or contest's file cannot be used. The message is one line that says why."""


class GameTable(Table, frozen=True, kw_only=True):
    """The settings that a league's file and a contest's file share."""

    title: Text | None = None
    game: Text
    game_files: Patterns = []
    options: Entries = {}
    opening_moves: Annotated[int, whole(0, MOST_OPENING_MOVES)] | None = None
    move_seconds: Seconds = _USUAL.move_seconds
    start_seconds: Seconds = _USUAL.start_seconds
    memory_mb: Annotated[int, whole(0, 10**9)] = _USUAL.memory_mb
    sandbox: Flag = True
    seed: Annotated[int, Meta(description="a whole number")] | None = None
    bots: Annotated[
        dict[str, Any] | list[Any], Meta(description='a table, with one NAME = "BOT" a line')
    ] = []

    def title_for(self, path: Path) -> str:
        return printable(self.title or path.name)[:_LONGEST_TITLE]


GameTableT = TypeVar("GameTableT", bound=GameTable)


@attrs.frozen(kw_only=True)
class GameSettings:
    """Which game bots play, and on what terms."""

    #: Where the paths of the game and the bots start from.
    folder: Path
    config: WorkerConfig
    new_game: GameMaker = attrs.field(eq=False)
    #: Changes whenever the game may go differently, so that all its games must be played again.
    fingerprint: str
    #: The same, but of the named file alone. See `LeagueSetup.aliases`.
    narrow_fingerprint: str
    #: Whether a bot's own words, which a forfeit's reason may quote, are kept to its log.
    confidential: bool = False


def load_settings(
    game: str,
    options: Mapping[str, object],
    opening_moves: int | None,
    bot_limits: BotLimits,
    folder: Path,
    files: Sequence[Path] = (),
) -> GameSettings:
    """Load the game, or raise `LoadError`. With no `opening_moves`, the game's own hold.

    A game of the user's own has `files` beside its code.
    """
    with chdir(folder):
        maker = load_game(game, options)
    new = maker()
    source = (
        None if game in GAMES or game.startswith(OPENSPIEL) else class_source(game, folder, files)
    )
    opening_moves = new.opening_moves if opening_moves is None else opening_moves
    config = WorkerConfig(
        game=game,
        options=msgspec.to_builtins(options),
        game_source=source,
        opening_moves=opening_moves,
        bot_limits=bot_limits,
    )
    # Stored leagues know a game by this, so a default adds nothing to it.
    usual = options_for(maker)
    changed = {k: v for k, v in options_of(new).items() if maker.options[k] != usual[k].default}
    terms = msgspec.json.encode([changed, opening_moves], order="sorted")
    named = [class_file(game, folder)]
    more = [terms] if changed or opening_moves else []
    return GameSettings(
        folder=folder,
        config=config,
        new_game=attrs.evolve(maker, source=source),
        fingerprint=digest(new.name, hash_files(named, source), *more),
        narrow_fingerprint=digest(new.name, hash_files(named), *more),
    )


@contextmanager
def reading(path: Path, kind: type[GameTableT]) -> Iterator[GameTableT]:
    """Yield the file's settings. Whatever goes wrong in the block is raised as `BadSettings`."""
    try:
        table = read_toml(path)
        _refuse_misplaced({plain_word(key): value for key, value in table.items()}, kind)
        yield convert(table, kind)
    except (LoadError, BadText, BadProgram) as error:
        raise BadSettings(printable(f"{path}: {error}")) from None


def _refuse_misplaced(table: dict[str, Any], kind: type[GameTable]) -> None:
    """In TOML, a setting that is written below a heading becomes one of that heading's entries."""
    absent = {field.encode_name for field in msgspec.structs.fields(kind)} - table.keys()
    for heading in ("bots", "options", "marks"):
        under = table.get(heading)
        for key, value in under.items() if isinstance(under, dict) else ():
            # A bot or an option may be called as a setting is. A bot's value names a bot.
            is_entry = heading == "options" or (
                _may_name_a_bot(value) if heading == "bots" else _is_among(key, table.get("bots"))
            )
            if plain_word(key) in absent and (plain_word(key) == "game" or not is_entry):
                raise BadText(f"{key} is a setting, so it must come before the line [{heading}]")


def _is_among(name: str, bots: object) -> bool:
    return isinstance(bots, dict) and name in bots


def _may_name_a_bot(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, dict)
    built_in = {"random", *(bot_family(name) for entry in CATALOG.values() for name in entry.bots)}
    return ":" in value or bot_family(plain_word(value)) in built_in


def read_game_settings(
    table: GameTable, folder: Path, more_options: Mapping[str, object] | None = None, **build: Any
) -> GameSettings:
    """The settings of a file in `folder`. `more_options` and `build` limits win over its own."""
    limits = BotLimits(
        move_seconds=float(table.move_seconds),
        start_seconds=float(table.start_seconds),
        memory_mb=table.memory_mb,
    ).with_build(**{"sandbox": table.sandbox, **build})
    options, files = {**table.options, **(more_options or {})}, matching(table.game_files, folder)
    return load_settings(spelled(table.game), options, table.opening_moves, limits, folder, files)


def spelled(name: str) -> str:
    """A game's or a bot's name in its usual spelling. Only a built-in one may be spelled freely."""
    return name if ":" in name or name.endswith(".py") else plain_word(name)


def matching(patterns: str | list[str], folder: Path) -> list[Path]:
    """The files that the patterns match, from `folder`. Each pattern must match one."""
    files = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        found = sorted(glob.glob(pattern, root_dir=folder, recursive=True))
        if not (matches := [folder / name for name in found if (folder / name).is_file()]):
            raise BadText(f"no file matches {pattern!r}")
        files += matches
    return files


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def hash_files(first: Sequence[Path], source: Source | None = None) -> list[str]:
    """A hash for each of the `first` files that exists, and then for the rest of `source`."""
    digests, named = [], set(map(os.path.abspath, first))
    rest = [file for file in source.files if str(file) not in named] if source else []
    for path in filter(Path.is_file, [*first, *rest]):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests
