"""The files of a folder as a language's rules see them, and what the languages share."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import attrs

from trio_arena.net.limits import MIB
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.recipes import Purpose, Recipe
from trio_arena.text import decode_file, printable

T = TypeVar("T")

#: A path from the top of a program's files.
File = PurePosixPath

#: What a compiler is told to write. Windows needs the ending, and other systems do not mind it.
BINARY = "./program.exe"
#: A comment or a quoted text, in the languages that write them as C does.
C_NOISE = re.compile(
    r'(?P<comment>//.*|/\*[\s\S]*?(?:\*/|\Z))|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"?'
    r"|'(?:\\.|[^'])'|`[^`]*`"
)

_NOT_THE_AUTHORS = re.compile(r"(^|/)(node_modules|vendor|buildSrc|\.mvn|CMakeFiles)/")
_NOT_THE_PROGRAM = re.compile(r"(^|/)tests?/|(^|/)(test_|module-info|setup\.py)|_test\.|\.test\.")
_SOURCE_FOLDERS = ("src", "source", "sources", "main", "java", "cmd")
_QUOTED_PATH = re.compile(r"""["']((?:[\w-]+/)*[\w-]+\.\w+)["']""")


def read_text(file: Path) -> str:
    """The beginning of a file, or all of a source of any usual size."""
    with file.open("rb") as opened:
        return decode_file(opened.read(MIB), "replace")


class Code:
    """A folder's files. Whatever is read from one of them is read once."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder
        self.files = frozenset(map(File, names))
        self._own = sorted(f for f in self.files if not _NOT_THE_AUTHORS.search(str(f)))
        self._known: dict[object, Any] = {}

    def once(self, work: Callable[["Code"], T]) -> T:
        """What `work` makes of this code, which is worked out only the first time."""
        if work not in self._known:
            self._known[work] = work(self)
        made: T = self._known[work]
        return made

    def text(self, file: File) -> str:
        if file not in self._known:
            self._known[file] = read_text(self.folder / file)
        return str(self._known[file])

    def ending_in(self, *endings: str) -> list[File]:
        """The author's own files with these endings, and not those of libraries."""
        return [file for file in self._own if file.suffix in endings]

    def sources(self, *endings: str) -> list[File]:
        """`ending_in` without the tests, unless there is nothing else."""
        files = self.ending_in(*endings)
        return [file for file in files if not _NOT_THE_PROGRAM.search(str(file))] or files

    def above(self, file: File, names: Collection[str]) -> File | None:
        """The nearest file with one of these names, beside `file` or in a folder above it."""
        places = (folder / name for folder in file.parents for name in names)
        return next((place for place in places if place in self.files), None)

    def project_of(self, main: File, project_files: Collection[str] = ()) -> File:
        """The folder of the project that `main` belongs to."""
        if marker := self.above(main, project_files):
            return marker.parent
        outside = [folder for folder in main.parents if folder.name in _SOURCE_FOLDERS]
        return outside[-1].parent if outside else main.parent

    def home_of(self, parts: Sequence[File], usual: File) -> File:
        """Where a program runs: the folder from which the paths in its source lead to its data."""
        paths = {path for part in parts for path in _QUOTED_PATH.findall(self.text(part))}

        def found_from(folder: File) -> int:
            files = self.files.intersection(folder / path for path in paths)
            return sum(file.suffix not in (".h", ".hpp", parts[0].suffix) for file in files)

        return max((usual, *parts[0].parents), key=found_from)


@attrs.frozen(kw_only=True)
class Language:
    """The rules of one language."""

    endings: tuple[str, ...]
    #: The files that a program may start in.
    mains: Callable[[Code], list[File]]
    #: The sources that a main file needs, itself first.
    parts: Callable[[Code, File], list[File]]
    #: The ways to build and run those parts, the best first.
    recipes: Callable[[Code, Sequence[File], Purpose], list[Recipe]]


def reachable(start: File, used_by: Callable[[File], Iterable[File]]) -> list[File]:
    """`start`, and then all that it uses, directly or through others."""
    found, unread = {start}, [start]
    while unread:
        new = set(used_by(unread.pop())) - found
        found |= new
        unread += new
    return [start, *sorted(found - {start})]


def nearest(files: Iterable[File], to: File) -> File:
    """The one of `files` that shares the most folders with `to`."""

    def distance(file: File) -> tuple[int, int, File]:
        shared = len(set(file.parents) & set(to.parents))
        return -shared, len(file.parts), file

    return min(files, key=distance)


def joined(folder: File, path: str) -> File:
    """Where `path` leads from `folder`, with each `..` followed."""
    return File(posixpath.normpath(folder / path))


def word_for(file: File, home: File) -> str:
    """A file as an argument of a command that runs in `home`. It cannot be taken for an option."""
    if printable(str(file)) != str(file):
        raise BadFolder(printable(f"the name of {file} is not plain text; rename the file"))
    path = posixpath.relpath(File("/", file), File("/", home))
    return path if path.startswith("../") or path in (".", "..") else f"./{path}"
