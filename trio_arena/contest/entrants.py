"""The bots of a match, league or contest: their names and versions, and a file's `[bots]`."""

import glob
import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import attrs
import msgspec

from trio_arena.contest.orders import Series, WorkerConfig
from trio_arena.contest.settings import (
    BadSettings,
    GameSettings,
    TomlTable,
    digest,
    hash_files,
    read_name,
    read_text,
)
from trio_arena.games.catalog import learns
from trio_arena.programs.faults import BadBot
from trio_arena.programs.sandbox import check_sandbox
from trio_arena.programs.specs import read_spec
from trio_arena.store.database import default_folder
from trio_arena.text import BadText, canonical_name, check_name
from trio_arena.toml_files import check_keys, plain_word

MOST_ENTRANTS = 1000

# The version in which a built-in bot last changed its play. Changing it replays their games.
_BUILT_IN_BOTS = "0.1.0"


@attrs.frozen
class Entrant:
    name: str
    spec: str
    #: A hash of its code, as far as that is known.
    version: str
    #: Changes whenever the bot may play differently, so that its games must be played again.
    fingerprint: str
    #: An outside bot with no known file, so that a change to its code goes unnoticed.
    opaque: bool = False
    #: Where it runs, starting from the folder of its settings.
    directory: str = ""
    #: A built-in bot that plays by what it saw in the earlier games of a series.
    learns: bool = False
    #: Its files and folder, which the sandbox keeps from the other bots.
    private: tuple[str, ...] = ()


def make_entrant(
    settings: GameSettings,
    text: str,
    name: str | None = None,
    directory: str = "",
    files: Sequence[Path] = (),
) -> Entrant:
    """Enter the bot that `text` names. Its version also goes by `files`. Raises `BadBot`."""
    spec = read_spec(text, settings.rules(), settings.folder, directory or None)
    allowed = settings.config.bot_limits
    # Stored leagues know a bot by this, so anything added here would replay their games.
    limits = (allowed.move_seconds, allowed.start_seconds, allowed.memory_mb)
    if spec.bot_folder is None:
        contents = hash_files([*spec.files, *files])
        version, private = digest(text, contents), [*spec.files, *files]
    else:
        contents = [spec.version, *hash_files(files)]
        version, private = spec.version, []
    terms = limits if spec.command else _BUILT_IN_BOTS
    if spec.own_folder is not None and spec.own_folder != settings.folder.resolve():
        private.append(spec.own_folder)
    return Entrant(
        name=spec.name if name is None else name,
        spec=text,
        version=version,
        fingerprint=digest(text, terms, contents, *[directory] * bool(directory)),
        opaque=bool(spec.command) and not contents,
        directory=directory,
        learns=learns(settings.rules(), text),
        private=tuple(map(os.path.abspath, private)),
    )


async def config_for(
    settings: GameSettings, entrants: Sequence[Entrant], hidden: Iterable[Path], **more: bool
) -> WorkerConfig:
    """The config for a pool in which `entrants` play, with `more` of its fields set.

    A sandbox hides from each bot the other entrants, the usual data folder, and all that is
    `hidden`. Raises `NoSandbox` if one is asked for, and cannot work on this machine.
    """
    limits = settings.config.bot_limits
    if limits.sandbox:
        await check_sandbox()
        paths = [*map(os.path.abspath, (default_folder(), *hidden)), *limits.hidden]
        paths += [path for entrant in entrants for path in entrant.private]
        limits = attrs.evolve(limits, hidden=tuple(dict.fromkeys(paths)))
    return msgspec.structs.replace(settings.config, bot_limits=limits, **more)


def series_of(entrants: Sequence[Entrant], seed: str, numbers: Sequence[int]) -> Series:
    """The order to play these games, with `entrants` in their seats for game 0."""
    specs, names, directories = zip(*((e.spec, e.name, e.directory) for e in entrants), strict=True)
    return Series(specs, seed, numbers, names, directories, any(e.learns for e in entrants))


def read_entrants(
    table: TomlTable, settings: GameSettings, keys: Collection[str]
) -> tuple[Entrant, ...]:
    """Read a file's `bots`, given the `keys` of its settings, which may have strayed there."""
    bots = table.get("bots")
    listed: list[tuple[str | None, object]] = []
    if isinstance(bots, dict):
        listed += bots.items()
    elif isinstance(bots, list):
        listed += [(None, bot) for bot in bots]
    if len(listed) > MOST_ENTRANTS:
        raise BadSettings(f"it has {len(listed):,} bots, and the most is {MOST_ENTRANTS:,}")
    entrants: dict[str, Entrant] = {}
    for number, (name, bot) in enumerate(listed, 1):
        try:
            entrant = _entrant(name, bot, settings)
        except (BadSettings, BadBot, BadText) as error:
            if name is not None and plain_word(name) in keys and plain_word(name) not in table:
                raise misplaced(name) from None
            raise BadSettings(f"bot {number if name is None else repr(name)}: {error}") from None
        if entrants.setdefault(canonical_name(entrant.name), entrant) is not entrant:
            raise BadSettings(
                f"two bots are called {entrant.name!r}; give each a name under [bots]"
            )
    return tuple(entrants.values())


def misplaced(key: str, heading: str = "bots") -> BadSettings:
    return BadSettings(f"{key} is a setting, so it must come before the line [{heading}]")


def _entrant(name: str | None, bot: object, settings: GameSettings) -> Entrant:
    fields: TomlTable = {"bot": bot}
    if isinstance(bot, dict):
        if name is not None and len(bot) == 1 and "bot" not in map(plain_word, bot):
            raise BadSettings('give it bot = "...", or put a name with a dot in "quotes"')
        fields = check_keys(bot, ("name", "bot", "files", "directory"))
    directory = read_text(fields, "directory") if "directory" in fields else ""
    if not os.path.isdir(folder := settings.folder / os.path.expanduser(directory)):
        raise BadSettings(f"there is no folder {directory!r}")
    files = _matching(fields.get("files", []), folder)
    entrant = make_entrant(settings, read_name(fields, "bot"), name, directory, files)
    return attrs.evolve(entrant, name=check_name(read_text(fields, "name", entrant.name)))


def _matching(patterns: object, folder: Path) -> list[Path]:
    files = []
    for pattern in patterns if isinstance(patterns, list) else [patterns]:
        found = isinstance(pattern, str) and glob.glob(pattern, root_dir=folder, recursive=True)
        matches = [folder / name for name in sorted(found or []) if (folder / name).is_file()]
        if not matches:
            raise BadSettings(f"no file matches {pattern!r}")
        files += matches
    return files
