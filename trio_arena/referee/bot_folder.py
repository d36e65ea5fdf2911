"""A bot as a folder: what its bot.toml says, or else what its files imply."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from trio_arena.programs.candidates import Candidate, find_candidates, find_recipe
from trio_arena.programs.class_names import split_class
from trio_arena.programs.commands import OWN_PYTHON, split_command
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import list_files
from trio_arena.programs.languages import cpp, java
from trio_arena.programs.languages.code import File, read_text
from trio_arena.programs.recipes import Purpose, Recipe
from trio_arena.programs.sources import Source, folder_source
from trio_arena.text import BadText, printable
from trio_arena.toml_files import Table, Text, convert, read_toml

MANIFEST = "bot.toml"

#: The files that make a folder a bot whatever else is in it.
WELL_KNOWN = {
    "bot.py": Recipe(run=(OWN_PYTHON, "bot.py")),
    "bot.js": Recipe(run=("node", "bot.js")),
    "Bot.java": Recipe(
        build=("javac", "-encoding", "UTF-8", "-cp", ".", "-d", ".", "Bot.java"),
        run=("java", "-cp", ".", "Bot"),
    ),
    "bot.cpp": Recipe(
        build=(*cpp.compiler(optimised=True), "-o", "bot", "bot.cpp"), run=("./bot",)
    ),
}
_BOT = Purpose(
    usual_names=("bot", "main", "__main__", "launcher"),
    words=r"""["'](turn|legal)\\?["']|\.legal\b|\brun_bot\b""",
    python=OWN_PYTHON,
    java=("java",),
    optimised=True,
)


class _Manifest(Table, frozen=True, rename={"python_class": "class"}):
    build: Text | None = None
    run: Text | None = None
    python_class: Text | None = None


def read_bot_folder(path: Path) -> Source:
    """Read a bot's folder, or raise `BadFolder`. It runs none of the bot's code."""
    files = list_files(path)
    manifest = _manifest_among(path, files)
    try:
        if manifest is None:
            recipe = _implied(path, files)
        else:
            recipe = replace(_from_manifest(path / manifest), folder=str(manifest.parent))
    except (ValueError, BadFolder) as error:
        raise BadFolder(printable(f"{path / (manifest or '')}: {error}")) from None
    return folder_source(path, recipe)


def rivals_of(bot: Source) -> list[str]:
    """Where other bots start in its folder, for which as much speaks as for the one found."""
    if not bot.recipe.main or bot.recipe.main in WELL_KNOWN:
        return []
    first, *others = find_candidates(Path(bot.root), _BOT)

    def standing(candidate: Candidate) -> object:
        return candidate.is_likely, candidate.rank, candidate.recipe.main.count("/")

    equal = [
        each.recipe for each in others if first.is_likely and standing(each) == standing(first)
    ]
    # A launcher and the program that it starts are one bot.
    return [
        r.main for r in equal if r.main not in bot.recipe.parts and bot.recipe.main not in r.parts
    ]


def _manifest_among(path: Path, files: list[str]) -> File | None:
    """That at the top, or the only one further down if no bot lies outside its folder."""
    if MANIFEST in files:
        return File(MANIFEST)
    deeper = [File(name) for name in files if name.endswith(f"/{MANIFEST}")]
    if len(deeper) != 1 or not WELL_KNOWN.keys().isdisjoint(files):
        return None
    with suppress(BadFolder):
        likely = [File(each.recipe.main) for each in find_candidates(path, _BOT) if each.is_likely]
        if not all(main.is_relative_to(deeper[0].parent) for main in likely):
            return None
    return deeper[0]


def _implied(path: Path, files: list[str]) -> Recipe:
    for file in files:
        meant = file.lower().removesuffix(".txt")
        if meant == MANIFEST or (meant != file.lower() and meant in map(str.lower, WELL_KNOWN)):
            raise BadText(f"it has {file}, which must be {meant}")
    found = [name for name in WELL_KNOWN if name in files]
    if len(found) > 1:
        raise BadText(f"it has {' and '.join(found)}, so say in a {MANIFEST} which to run")
    return _well_known(path, found[0], files) if found else find_recipe(path, _BOT)


def _well_known(path: Path, main: str, files: list[str]) -> Recipe:
    """The usual recipe, and what the other files imply in case that is not enough."""
    usual = WELL_KNOWN[main]
    if usual.build:
        with suppress(BadFolder):
            found = find_recipe(path, _BOT, main)
            if main == "Bot.java" and java.has_package(read_text(path / main)):
                return found
            if len(found.parts) > 1 or found.otherwise or any(n.endswith(".jar") for n in files):
                return replace(usual, parts=found.parts, otherwise=(found, *found.otherwise))
    return usual


def _from_manifest(file: Path) -> Recipe:
    given = read_toml(file, plain_spaces=True)
    manifest = convert({key: value for key, value in given.items() if value != ""}, _Manifest)
    if (manifest.run is None) == (manifest.python_class is None):
        raise BadText('it needs either run = "COMMAND" or class = "FILE.py:CLASS"')
    if manifest.python_class is None:
        return Recipe(build=manifest.build, run=split_command(manifest.run or ""))
    named = split_class(manifest.python_class)
    if named is None or os.path.isabs(named.place) or ".." in named.place:
        raise BadText(f"class must be FILE.py:CLASS in the folder, not {manifest.python_class!r}")
    return Recipe(build=manifest.build, python_class=manifest.python_class)
