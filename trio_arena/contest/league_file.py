"""Reading a league's TOML file, with errors that say what to change."""

import glob
import hashlib
import math
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from trio_arena.engine.game import AnyGame
from trio_arena.games.catalog import rules_of
from trio_arena.programs.faults import BadBot
from trio_arena.programs.game_loading import load_game
from trio_arena.programs.loading import LoadError
from trio_arena.programs.referee_side import BotLimits
from trio_arena.programs.specs import read_spec, source_file
from trio_arena.ranking.pairing import most_swiss_rounds, usual_swiss_rounds
from trio_arena.ranking.schedule import GAUNTLET, ROUND_ROBIN, SWISS
from trio_arena.text import BadText, check_name, printable, whole_number
from trio_arena.toml_files import check_keys, choose, plain_word, read_toml

FORMATS = (ROUND_ROBIN, SWISS, GAUNTLET)

_SETTINGS = (
    "title", "game", "format", "games-per-pairing", "rounds", "challenger", "seed",
    "move-seconds", "start-seconds", "memory-mb", "bots",
)  # fmt: skip
_GAMES_PER_PAIRING = 20
_MOST_GAMES_PER_PAIRING = 1_000_000
_LONGEST_TITLE = 100
# The version in which a built-in bot last changed its play. Changing it replays their games.
_BUILT_IN_BOTS = "0.1.0"


class BadLeague(LoadError):
    """The league's file cannot be used. The message is one line that says why."""


@attrs.frozen
class Entrant:
    name: str
    spec: str
    #: Changes whenever the bot may play differently, so that its games must be played again.
    fingerprint: str
    #: An outside bot with no known file, so that a change to its code goes unnoticed.
    opaque: bool


@attrs.frozen(kw_only=True)
class League:
    path: Path
    title: str
    #: As the file gives it, and as the game calls itself.
    game: str
    game_name: str
    #: Whose rules those are, as a stored game says it.
    rules: str
    game_fingerprint: str
    format: str
    games_per_pairing: int
    rounds: int | None
    challenger: str | None
    seed: int | None
    bot_limits: BotLimits
    entrants: tuple[Entrant, ...]


def read_league(path: Path) -> League:
    """Read and check the file, or raise `BadLeague`. Paths in it are from its own folder."""
    try:
        return _league(path.resolve(), check_keys(read_toml(path.read_bytes()), _SETTINGS))
    except OSError as error:
        cause = f"cannot read {error.filename}: {(error.strerror or str(error)).lower()}"
        raise BadLeague(printable(cause)) from None
    except (LoadError, BadText) as error:
        raise BadLeague(printable(f"{path}: {error}")) from None


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _text(table: dict[str, Any], key: str, default: str | None = None) -> str:
    value = table.get(key, default)
    if not isinstance(value, str) or not value.strip():
        raise BadLeague(
            f'{key} must be text, as in {key} = "..."' if key in table else f"{key} is missing"
        )
    return value.strip()


def _whole(table: dict[str, Any], key: str, default: int, low: int, high: int) -> int:
    number = whole_number(table.get(key, default))
    if number is None or not low <= number <= high:
        raise BadLeague(f"{key} must be a whole number from {low} to {high}, not {table[key]!r}")
    return number


def _seconds(table: dict[str, Any], key: str, default: float) -> float:
    value = table.get(key, default)
    with suppress(ValueError):
        if 0 <= (seconds := float(str(value))) < math.inf:
            return seconds
    raise BadLeague(f"{key} must be a number such as 0.5, not {value!r}")


def _spec(table: dict[str, Any], key: str) -> str:
    """A game or a bot. Only a built-in one's name may be spelled freely."""
    text = _text(table, key)
    return text if ":" in text or text.endswith(".py") else plain_word(text)


def _league(path: Path, settings: dict[str, Any]) -> League:
    bots = settings.get("bots")
    if isinstance(bots, dict) and (late := [key for key in bots if plain_word(key) in _SETTINGS]):
        raise BadLeague(f"{late[0]} is a setting, so it must come before the line [bots]")
    game_spec = _spec(settings, "game")
    source, _, name = game_spec.rpartition(":")
    game = load_game(f"{path.parent / source}:{name}" if source.endswith(".py") else game_spec)()
    usual = BotLimits()
    bot_limits = BotLimits(
        move_seconds=_seconds(settings, "move-seconds", usual.move_seconds),
        start_seconds=_seconds(settings, "start-seconds", usual.start_seconds),
        memory_mb=_whole(settings, "memory-mb", usual.memory_mb, 0, 10**9),
    )
    entrants = _entrants(bots, game, path.parent, bot_limits)
    names = [entrant.name for entrant in entrants]
    form = choose(_text(settings, "format", ROUND_ROBIN), FORMATS, "format")
    for key, owner in (("rounds", SWISS), ("challenger", GAUNTLET)):
        if key in settings and form != owner:
            raise BadLeague(f'{key} goes only with format = "{owner}"')
    most_rounds = most_swiss_rounds(len(names))
    rounds = _whole(
        settings, "rounds", min(usual_swiss_rounds(len(names)), most_rounds), 1, most_rounds
    )
    challenger = _text(settings, "challenger", names[0])
    if challenger not in names:
        raise BadLeague(f"the challenger {challenger!r} is not among the bots")
    return League(
        path=path,
        title=printable(_text(settings, "title", path.name))[:_LONGEST_TITLE],
        game=game_spec,
        game_name=game.name,
        rules=rules_of(game),
        game_fingerprint=digest(game.name, _contents([path.parent / source_file(source)])),
        format=form,
        games_per_pairing=_whole(
            settings, "games-per-pairing", _GAMES_PER_PAIRING, 1, _MOST_GAMES_PER_PAIRING
        ),
        rounds=rounds if form == SWISS else None,
        challenger=challenger if form == GAUNTLET else None,
        seed=_whole(settings, "seed", 0, -(2**63), 2**63) if "seed" in settings else None,
        bot_limits=bot_limits,
        entrants=entrants,
    )


def _entrants(
    bots: object, game: AnyGame, folder: Path, bot_limits: BotLimits
) -> tuple[Entrant, ...]:
    listed: list[tuple[str | None, object]] = []
    if isinstance(bots, dict):
        listed += bots.items()
    elif isinstance(bots, list):
        listed += [(None, bot) for bot in bots]
    entrants: dict[str, Entrant] = {}
    for number, (name, bot) in enumerate(listed, 1):
        try:
            entrant = _entrant(name, bot, game, folder, bot_limits)
        except (BadLeague, BadBot, BadText) as error:
            raise BadLeague(f"bot {number if name is None else repr(name)}: {error}") from None
        if entrants.setdefault(entrant.name, entrant) is not entrant:
            raise BadLeague(f"two bots are called {entrant.name!r}; give each a name under [bots]")
    if len(entrants) < 2:
        raise BadLeague('a league needs two bots or more: under [bots], one NAME = "BOT" a line')
    return tuple(entrants.values())


def _entrant(
    name: str | None, bot: object, game: AnyGame, folder: Path, allowed: BotLimits
) -> Entrant:
    if (
        name is not None
        and isinstance(bot, dict)
        and len(bot) == 1
        and "bot" not in map(plain_word, bot)
    ):
        raise BadLeague('give it bot = "...", or put a name with a dot in "quotes"')
    fields = check_keys(bot, ("name", "bot", "files")) if isinstance(bot, dict) else {"bot": bot}
    text = _spec(fields, "bot")
    spec = read_spec(text, game, folder)
    files = [*spec.files, *_matching(fields.get("files", []), folder)]
    # Stored leagues know a bot by this, so anything added here would replay their games.
    limits = (allowed.move_seconds, allowed.start_seconds, allowed.memory_mb)
    version = limits if spec.command else _BUILT_IN_BOTS
    name = check_name(_text(fields, "name", spec.name if name is None else name))
    contents = _contents(files)
    opaque = bool(spec.command) and not contents
    return Entrant(name, text, digest(text, version, contents), opaque)


def _matching(patterns: object, folder: Path) -> list[Path]:
    files = []
    for pattern in patterns if isinstance(patterns, list) else [patterns]:
        found = isinstance(pattern, str) and glob.glob(pattern, root_dir=folder, recursive=True)
        matches = [folder / name for name in sorted(found or []) if (folder / name).is_file()]
        if not matches:
            raise BadLeague(f"no file matches {pattern!r}")
        files += matches
    return files


def _contents(files: Iterable[Path]) -> list[str]:
    """A missing file is left for the trial game to report."""
    digests = []
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests
