"""A bot as a folder: what its bot.toml says, or what its one well-known file implies."""

import os
import sys
from pathlib import Path
from typing import Any

import attrs

from trio_arena.net.limits import KIB
from trio_arena.programs.commands import split_command
from trio_arena.programs.folders import BadFolder, list_files, version_of
from trio_arena.text import BadText, printable
from trio_arena.toml_files import check_keys, read_toml

MANIFEST = "bot.toml"

_LONGEST_MANIFEST = 64 * KIB


@attrs.frozen(kw_only=True)
class Recipe:
    """How to build and run a folder. It has `run` or `bot_class`."""

    #: A line for the shell, or the words of a command.
    build: str | tuple[str, ...] | None = None
    run: tuple[str, ...] = ()
    #: FILE.py:CLASS.
    bot_class: str | None = None


@attrs.frozen
class BotFolder:
    """Made by `read_bot_folder`."""

    path: Path
    recipe: Recipe
    #: As `folders.list_files` gives them, for `folders.pack`.
    files: tuple[str, ...]
    version: str


#: The files that need no bot.toml.
WELL_KNOWN = {
    "bot.py": Recipe(run=(sys.executable, "bot.py")),
    "bot.js": Recipe(run=("node", "bot.js")),
    "Bot.java": Recipe(
        build=("javac", "-encoding", "UTF-8", "-cp", ".", "-d", ".", "Bot.java"),
        run=("java", "-cp", ".", "Bot"),
    ),
    "bot.cpp": Recipe(
        build=("g++", "-O2", "-std=c++20", "-pthread", "-o", "bot", "bot.cpp"), run=("./bot",)
    ),
}


def read_bot_folder(path: Path) -> BotFolder:
    """Read a bot's folder, or raise `BadFolder`. It runs none of the bot's code."""
    # First, so that a link which leads out of the folder is refused before it is read.
    files = list_files(path)
    recipe = _from_manifest(path / MANIFEST) if MANIFEST in files else _implied(path, files)
    if recipe.build is None:
        files = list_files(path, built=False)
    return BotFolder(path.resolve(), recipe, tuple(files), version_of(path, files))


def _implied(path: Path, files: list[str]) -> Recipe:
    found = [name for name in WELL_KNOWN if name in files]
    wanted = [MANIFEST, *WELL_KNOWN]
    near = [
        (file, name)
        for name in wanted
        for file in files
        if file.lower().removesuffix(".txt").rpartition("/")[2] == name.lower() and file != name
    ]
    misnamed_manifest = any(name == MANIFEST and "/" not in file for file, name in near)
    if len(found) == 1 and not misnamed_manifest:
        return WELL_KNOWN[found[0]]
    if len(found) > 1:
        cause = f"it has {' and '.join(found)}, so say in a {MANIFEST} which to run"
    elif near:
        cause = f"it has {near[0][0]}, which must be {near[0][1]}, directly in the folder"
    else:
        cause = f"it needs one of {', '.join(wanted)}"
    raise BadFolder(printable(f"{path}: {cause}"))


def _from_manifest(file: Path) -> Recipe:
    try:
        if file.stat().st_size > _LONGEST_MANIFEST:
            raise BadText(f"it is larger than {_LONGEST_MANIFEST // KIB} KiB")
        table = check_keys(
            read_toml(file.read_bytes(), plain_spaces=True), ("build", "run", "class")
        )
        build, run, bot_class = (_line(table, key) for key in ("build", "run", "class"))
        if (run is None) == (bot_class is None):
            raise BadText('it needs either run = "COMMAND" or class = "FILE.py:CLASS"')
        if bot_class is not None:
            source, _, name = bot_class.rpartition(":")
            if not source or not name.isidentifier() or os.path.isabs(source) or ".." in source:
                raise BadText(f"class must be FILE.py:CLASS in the folder, not {bot_class!r}")
        return Recipe(build=build, run=split_command(run or ""), bot_class=bot_class)
    except (ValueError, OSError) as error:
        raise BadFolder(printable(f"{file}: {error}")) from None


def _line(table: dict[str, Any], key: str) -> str | None:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise BadText(f'{key} must be text, as in {key} = "..."')
    if "\0" in value:
        raise BadText(f"{key} has a null character")
    return value.strip() or None
