"""The results of earlier class runs, each in a file named by a hash of all that it depends on."""

import hashlib
import logging
import os
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeVar

import attrs
import msgspec

from trio_arena import programs
from trio_arena.check.hand_in import source_of
from trio_arena.check.orders import decode, encode
from trio_arena.check.subject import Subject
from trio_arena.programs.builds import outside_scripts
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import list_files, version_of
from trio_arena.programs.recipes import Recipe

logger = logging.getLogger(__name__)

T = TypeVar("T")


def _resolved(files: Iterable[Path]) -> frozenset[Path]:
    return frozenset(file.resolve() for file in files)


@attrs.frozen
class KeptResults:
    folder: Path
    #: The class file and what the run writes, which are no part of a program that lies beside them.
    own_files: frozenset[Path] = attrs.field(default=(), converter=_resolved)
    #: Whether to pass over what is there.
    fresh: bool = False

    def version(self, subject: Subject) -> str | None:
        """A hash of the program's settings and files, or None if they cannot all be read.

        The files are those of its folder, and any others that its commands name.
        """
        home = subject.directory or Path()
        named = {
            Path(os.path.abspath(home / part))
            for word in chain(*subject.commands.values())
            for part in (word, *word.split(os.pathsep))
            if os.path.exists(home / part)
        }
        built = bool(subject.build) or not subject.has_command
        outside = sorted(path for path in named if not path.is_relative_to(os.path.abspath(home)))
        try:
            if subject.files is None:
                files = [self._files(home, built), *(self._files(path, False) for path in outside)]
            elif subject.sandbox:
                files = [source_of(subject, home, Recipe()).version]
            else:  # it may use anything there
                files = [self._files(path, False) for path in (home, *outside)]
            files += outside_scripts(subject.build).values()
        except BadFolder:
            return None
        return _hash([attrs.evolve(subject, directory=None), files])

    def get(self, key: object, kind: type[T]) -> T | None:
        """What was put under `key`, unless there is nothing or it is damaged."""
        try:
            return None if self.fresh else decode(self._file(key).read_bytes(), kind)
        except (OSError, msgspec.DecodeError):
            return None

    def put(self, key: object, result: object) -> None:
        """Keep `result`. A file that a kill has cut short is no JSON, so it is never believed."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._file(key).write_bytes(encode(result))
        except OSError as error:
            logger.warning("could not keep a result in %s: %s", self.folder, error.strerror)

    def _file(self, key: object) -> Path:
        return self.folder / f"{_hash([_checker_version(), key])}.json"

    def _files(self, path: Path, built: bool) -> str:
        if path.is_file():
            return version_of(path.parent, [path.name])
        whole, kept = path.resolve(), self.folder.resolve()
        files = {name: whole / name for name in list_files(path, built=built)}
        return version_of(
            path,
            [n for n, file in files.items() if file not in self.own_files and file.parent != kept],
        )


def _hash(value: object) -> str:
    return hashlib.sha256(encode(value)).hexdigest()[:32]


@cache
def _checker_version() -> str:
    folders = (Path(__file__).parent, Path(programs.__file__).parent)
    return "".join(version_of(folder, list_files(folder)) for folder in folders)
