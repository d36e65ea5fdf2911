"""The settings that league and contest files share, read with errors that say what to change."""

import hashlib
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

import attrs
import msgspec

from trio_arena.contest.orders import WorkerConfig
from trio_arena.engine import traits
from trio_arena.engine.rules import Rules, options_for, options_of
from trio_arena.net.limits import MIB
from trio_arena.programs.game_loading import load_game
from trio_arena.programs.limits import BotLimits
from trio_arena.programs.loading import LoadError
from trio_arena.programs.specs import source_file
from trio_arena.text import BadText, printable, whole_number
from trio_arena.toml_files import check_keys, plain_word, read_toml

#: What `read_game_settings` reads.
GAME_KEYS = (
    "game", "options", "opening-moves", "move-seconds", "start-seconds", "memory-mb", "sandbox",
)  # fmt: skip
MOST_OPENING_MOVES = 10_000

_LARGEST_FILE = MIB
_MOST_SECONDS = 10**9
_LONGEST_VALUE = 60

TomlTable = dict[str, Any]


class BadSettings(LoadError):
    """A league's or contest's file cannot be used. The message is one line that says why."""


@attrs.frozen(kw_only=True)
class GameSettings:
    """Which game bots play, and on what terms."""

    #: Where the paths of the game and the bots start from.
    folder: Path
    config: WorkerConfig
    rules: Rules = attrs.field(eq=False)
    #: Changes whenever the game may go differently, so that all its games must be played again.
    fingerprint: str
    #: Whether a bot's own words, which a forfeit's reason may quote, are kept to its log.
    confidential: bool = False


def load_settings(
    game: str, options: TomlTable, opening_moves: int | None, bot_limits: BotLimits, folder: Path
) -> GameSettings:
    """Load the game, or raise `LoadError`. With no `opening_moves`, the game's own hold."""
    with chdir(folder):
        rules = load_game(game, options)
    new = rules()
    opening_moves = traits.opening_moves(new) if opening_moves is None else opening_moves
    config = WorkerConfig(
        game=game,
        options=msgspec.to_builtins(options),
        opening_moves=opening_moves,
        bot_limits=bot_limits,
    )
    # Stored leagues know a game by this, so a default adds nothing to it.
    usual = options_for(rules)
    changed = {k: v for k, v in options_of(new).items() if rules.options[k] != usual[k].default}
    terms = msgspec.json.encode([changed, opening_moves], order="sorted")
    contents = hash_files([folder / source_file(game.rpartition(":")[0])])
    fingerprint = digest(new.name, contents, *([terms] if changed or opening_moves else []))
    return GameSettings(folder=folder, config=config, rules=rules, fingerprint=fingerprint)


@contextmanager
def reading(path: Path, keys: Collection[str]) -> Iterator[TomlTable]:
    """Yield the file's settings. Whatever goes wrong in the block is raised as `BadSettings`."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise BadText(f"it is over {_LARGEST_FILE // MIB} MiB, which is too large for settings")
        yield check_keys(read_toml(data), keys)
    except OSError as error:
        cause = f"cannot read {error.filename}: {(error.strerror or str(error)).lower()}"
        raise BadSettings(printable(cause)) from None
    except (LoadError, BadText) as error:
        raise BadSettings(printable(f"{path}: {error}")) from None


def read_game_settings(
    table: TomlTable, folder: Path, more_options: Mapping[str, object] | None = None
) -> GameSettings:
    """Read the `GAME_KEYS` of a file in `folder`. `more_options` win over the file's own."""
    if not isinstance(options := table.get("options", {}), dict):
        raise BadSettings("options must be a table: under [options], one NAME = VALUE a line")
    usual = BotLimits()
    bot_limits = BotLimits(
        move_seconds=read_seconds(table, "move-seconds", usual.move_seconds),
        start_seconds=read_seconds(table, "start-seconds", usual.start_seconds),
        memory_mb=read_whole(table, "memory-mb", usual.memory_mb, 0, 10**9),
        sandbox=read_flag(table, "sandbox"),
    )
    opening = read_whole(table, "opening-moves", 0, 0, MOST_OPENING_MOVES)
    given = opening if "opening-moves" in table else None
    options = {**options, **(more_options or {})}
    return load_settings(read_name(table, "game"), options, given, bot_limits, folder)


def read_text(table: TomlTable, key: str, default: str | None = None) -> str:
    value = table.get(key, default)
    if not isinstance(value, str) or not value.strip():
        raise BadSettings(
            f'{key} must be text, as in {key} = "..."' if key in table else f"{key} is missing"
        )
    return value.strip()


def read_name(table: TomlTable, key: str) -> str:
    """A game or a bot. Only a built-in one's name may be spelled freely."""
    text = read_text(table, key)
    return text if ":" in text or text.endswith(".py") else plain_word(text)


def read_whole(table: TomlTable, key: str, default: int, low: int, high: int) -> int:
    number = whole_number(table.get(key, default))
    if number is None or not low <= number <= high:
        shown = _shown(table[key])
        raise BadSettings(f"{key} must be a whole number from {low} to {high}, not {shown}")
    return number


def read_flag(table: TomlTable, key: str) -> bool:
    value = table.get(key, False)
    word = plain_word(value if isinstance(value, str) else _shown(value))
    if word not in ("true", "false"):
        raise BadSettings(f"{key} must be true or false, not {_shown(value)}")
    return word == "true"


def read_seconds(table: TomlTable, key: str, default: float) -> float:
    value, seconds = table.get(key, default), math.nan
    with suppress(ValueError):
        seconds = float(str(value))
    if not 0 <= seconds <= _MOST_SECONDS:
        raise BadSettings(
            f"{key} must be a number such as 0.5, up to {_MOST_SECONDS}, not {_shown(value)}"
        )
    return seconds


def _shown(value: object) -> str:
    with suppress(ValueError):  # Python will not spell a number of thousands of digits
        if len(text := repr(value)) <= _LONGEST_VALUE:
            return text
    return "a value that long"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def hash_files(files: Iterable[Path]) -> list[str]:
    """A missing file is left for the trial game to report."""
    digests = []
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests
