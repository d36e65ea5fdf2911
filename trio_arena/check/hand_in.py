"""One hand-in: the ways in which it might be run, and making each of them ready to start."""

import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

import attrs
import trio
from msgspec.structs import replace

from trio_arena.check.launch import scratch_folder
from trio_arena.check.subject import Subject
from trio_arena.programs.archives import ARCHIVE
from trio_arena.programs.builds import BuildLimits, prepare, require_runtime
from trio_arena.programs.candidates import SOURCE_ENDINGS, Candidate, find_built, find_candidates
from trio_arena.programs.commands import split_command
from trio_arena.programs.faults import BadFolder, BuildFailed
from trio_arena.programs.file_lists import list_files
from trio_arena.programs.hand_ins import as_folder
from trio_arena.programs.languages.code import File
from trio_arena.programs.recipes import Purpose, Recipe
from trio_arena.programs.sources import Source, command_source, folder_source, listed_source
from trio_arena.programs.working_copies import is_small
from trio_arena.text import printable

# Maven and Gradle may have much to fetch.
_BUILD_SECONDS = 300
_RUNNABLE = (*SOURCE_ENDINGS, ".jar", ".sh")
_OTHER_LANGUAGES = (".rs", ".cs", ".kt", ".scala", ".ts", ".rb", ".php", ".swift", ".hs", ".ex")
_READ_BY = {"make": "[Mm]akefile", "mvn": "pom.xml", "cargo": "Cargo.toml", "npm": "package.json"}

_in_thread = trio.to_thread.run_sync


def network_program(words: str) -> Purpose:
    """The purpose of a program whose protocol has these `words`."""
    return Purpose(
        usual_names=("main", "__main__", "app", "server", "index"),
        words=words,
        python="python3",
        # The program starts some eighty times and ends soon, and its output is read as UTF-8.
        java=(
            "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8",
            "-Dstdout.encoding=UTF-8",
        ),
        optimised=False,
    )  # fmt: skip


def source_of(subject: Subject, folder: Path, recipe: Recipe) -> Source:
    """The program's files in `folder`, and those elsewhere that its commands name. It blocks."""
    words = list(chain(*subject.commands.values()))
    if subject.files is None:
        return folder_source(folder, recipe, words)
    named = [command_source(c, folder).files for c in subject.commands.values() if c]
    own = [folder / f / n for f in subject.files for n in list_files(folder / f, built=False)]
    return listed_source([*own, *chain(*named)], folder, recipe)


class HandIn:
    """Made by `open_hand_in`."""

    def __init__(self, subject: Subject, purpose: Purpose, folder: Path, *, in_place: bool) -> None:
        self._subject, self._purpose, self._folder = subject, purpose, folder
        self._in_place = in_place
        self._failed_builds: dict[object, BuildFailed] = {}

    def candidates(self) -> list[Candidate]:
        """The ways to run it, the likeliest first. It blocks, and raises `BadFolder`."""
        subject = self._subject
        if self._in_place:
            return [Candidate(Recipe(), True)]
        if subject.main:
            mains = filter(None, (subject.main, subject.client_main))
            found = [find_candidates(self._folder, self._purpose, main)[0] for main in mains]
            return [Candidate(self._built_as_told(each.recipe), True) for each in found]
        if not (subject.has_command or subject.build):
            return find_candidates(self._folder, self._purpose)
        told = Recipe(build=subject.build or None)
        if subject.files is not None:
            return [Candidate(told, True)]
        likely = self.likely_programs()
        places = [Candidate(replace(told, folder=each), True) for each in self._places(likely)]
        if subject.has_command:
            return places
        # One build may make several programs, such as a client and a server.
        return places + [
            Candidate(replace(place.recipe, parts=each.parts), True)
            for place in places
            for each in likely
            if len(likely) > 1 and File(each.main).is_relative_to(place.recipe.folder)
        ]

    def likely_programs(self) -> list[Recipe]:
        """Those that its files suggest, whatever the user has said. It blocks."""
        with suppress(BadFolder):
            if not self._in_place and self._subject.files is None:
                found = find_candidates(self._folder, self._purpose)
                return [each.recipe for each in found if each.is_likely]
        return []

    def has_unread_work(self) -> bool:
        """Whether its real program may lie in files that the checker cannot read. It blocks."""
        names = [] if self._in_place else list_files(self._folder)
        return any(name.endswith(_OTHER_LANGUAGES) or ARCHIVE.search(name) for name in names)

    def source(self, recipe: Recipe) -> Source:
        """It blocks, and raises `BadFolder`."""
        subject = self._subject
        if not subject.has_command:
            return source_of(subject, self._folder, recipe)
        command = subject.command or subject.server_command or subject.client_command
        if self._in_place:
            return command_source(command, self._folder)
        return source_of(subject, self._folder, replace(recipe, run=command))

    async def make_ready(self, recipe: Recipe) -> tuple[Subject, str]:
        """The subject as `recipe` starts it, and the file that it starts in, if that was found out.

        Raises `BuildFailed`, `BadFolder` and `HostFault`.
        """
        subject = self._subject
        for command in (subject.command, subject.server_command, subject.client_command):
            require_runtime("".join(command[:1]), self._folder, sandbox=subject.sandbox)
        if self._in_place:
            return subject, ""
        source = await _in_thread(self.source, recipe)
        built = await self._build(source)
        copy, recipe = Path(built.root), built.recipe
        ready = attrs.evolve(subject, copy=copy, is_small=await _in_thread(is_small, copy))
        if subject.has_command:
            moved = {
                k: source.running(v).moved_to(copy).recipe.run for k, v in subject.commands.items()
            }
            return attrs.evolve(ready, directory=built.cwd, **cast("Any", moved)), recipe.main
        if subject.build:
            recipe = await _in_thread(find_built, copy, source.names, recipe, self._purpose)
            require_runtime(recipe.run[0], copy, sandbox=subject.sandbox)
        return attrs.evolve(ready, directory=copy / recipe.folder, command=recipe.run), recipe.main

    async def _build(self, source: Source) -> Source:
        recipe = source.recipe
        key = recipe.folder, recipe.build, recipe.otherwise
        if key not in self._failed_builds:
            limits = BuildLimits(
                sandbox=self._subject.sandbox, seconds=_BUILD_SECONDS, trusted=True
            )
            # What the user's own build has made is looked for with the purpose in mind.
            unfound = self._subject.build and not recipe.run
            try:
                plain = replace(source, recipe=replace(recipe, parts=())) if unfound else source
                built = (await prepare(plain, limits, in_copy=True)).source
            except BuildFailed as error:
                self._failed_builds[key] = error
            else:
                return replace(built, recipe=replace(built.recipe, parts=recipe.parts))
        raise self._failed_builds[key]

    def _built_as_told(self, recipe: Recipe) -> Recipe:
        build = self._subject.build
        return Recipe(folder=recipe.folder, build=build, parts=recipe.parts) if build else recipe

    def _places(self, likely: Sequence[Recipe]) -> list[str]:
        """The folders in which the user's build or command may be meant to run."""
        if not (wanted := _file_named(self._subject)):
            return list(dict.fromkeys([".", *(each.folder for each in likely)]))
        if _has(self._folder, wanted):
            return ["."]
        files = map(File, list_files(self._folder, built=False))
        depth = len(File(wanted).parts)
        fitting = sorted({file.parents[depth - 1] for file in files if file.match(wanted)})
        if not fitting:
            raise BadFolder(printable(f"none of its folders has {wanted}"))
        near = [f for f in fitting if any(File(each.main).is_relative_to(f) for each in likely)]
        return list(map(str, near or fitting))


def _file_named(subject: Subject) -> str:
    """A pattern for the first file that the user's build, or else command, reads. Or ""."""
    words: Sequence[str] = subject.build or subject.command or subject.server_command
    if isinstance(words, str):
        try:
            words = split_command(re.split(r"[;&|$`<>]", words)[0])
        except ValueError:
            return ""
    if len(words) == 1 and words[0] in _READ_BY:
        return _READ_BY[words[0]]
    for before, word in zip(("", *words), words, strict=False):
        is_read = word.endswith(_RUNNABLE) and before != "-o" and not re.search("[{:; ]", word)
        if is_read or (not before and word.startswith("./")):
            is_outside = os.path.isabs(word) or word.startswith(("..", "~"))
            return "" if is_outside or "**" in word else str(File(word))
    return ""


def _has(folder: Path, pattern: str) -> bool:
    return pattern in ("", ".") or any(folder.glob(pattern))


def names_a_program(subject: Subject) -> bool:
    """Whether a word of its command is a file, a class or a module that is there. It blocks."""
    home = subject.directory or Path()
    program, *words = subject.command or subject.server_command or subject.client_command
    places = [home, *(home / part for word in words for part in word.split(os.pathsep))]
    files = [home / word for word in words if not word.startswith("-")]
    files += [home / program] if not os.path.isabs(program) or not files else []
    for path in (word.replace(".", "/") for word in words if re.fullmatch(r"\w[\w.]*", word)):
        files += [home / f"{path}.py", home / path / "__main__.py"]
        files += [place / f"{path}.class" for place in places]
    return any(map(os.path.isfile, files))


@asynccontextmanager
async def open_hand_in(subject: Subject, purpose: Purpose) -> AsyncIterator[HandIn]:
    """Unpack it, if it needs that, for the length of the block. Raises `BadFolder`.

    A command that needs no build and no sandbox runs where its files are, as in a shell.
    """
    given = subject.directory or Path()
    is_told = subject.has_command and not (subject.build or subject.sandbox or subject.main)
    is_there = subject.directory is None or subject.files is not None
    if is_told and not is_there and await trio.Path(given).is_dir():
        is_there = await _in_thread(_has, given, _file_named(subject))
    in_place = bool(subject.running_at) or (is_told and is_there)
    if in_place or subject.files is not None:
        yield HandIn(subject, purpose, given, in_place=in_place)
        return
    with scratch_folder() as scratch:
        built = bool(subject.build) or not subject.has_command
        unpack = partial(as_folder, given, scratch / "files", built=built, every_archive=True)
        folder = await _in_thread(unpack)
        yield HandIn(subject, purpose, folder, in_place=False)
