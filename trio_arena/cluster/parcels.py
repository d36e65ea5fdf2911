"""Files on their way to workers: which of the host's travel, and where a worker keeps them.

A parcel is a zip archive, and is known by its hash.
"""

import hashlib
import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from trio_arena.cluster.messages import OWN_PYTHON, Shipped
from trio_arena.games.catalog import GAMES, OPENSPIEL
from trio_arena.net.limits import MIB
from trio_arena.programs.builds import cache_folder
from trio_arena.programs.commands import find_program
from trio_arena.programs.folders import BadFolder, FolderLimits, list_files, pack, unpack
from trio_arena.programs.specs import Spec, read_spec
from trio_arena.store.database import FILE_NAME

# For a folder that a file merely lies in, and that nobody has named as a bot's.
_SURROUNDINGS = FolderLimits(most_files=2000, most_bytes=64 * MIB)
_PYTHON = re.compile(r"python[\d.]*(\.exe)?")
_UNUSED_SECONDS = 30 * 24 * 3600


class Packer:
    """Packs parcels into `spool`, so that all workers get the files as they were at one moment.

    Its methods read the disk, and raise `BadBot`.
    """

    def __init__(self, spool: Path, say: Callable[[str], None]) -> None:
        self._spool, self._say = spool, say

    def archive(self, parcel: str) -> bytes:
        return (self._spool / parcel).read_bytes()

    def pack(self, folder: Path, names: Iterable[str]) -> str:
        """Return the parcel's hash."""
        archive = pack(folder, sorted(set(names)))
        parcel = hashlib.sha256(archive).hexdigest()[:32]
        with suppress(FileExistsError), (self._spool / parcel).open("xb") as file:
            file.write(archive)
        return parcel

    def ship(self, text: str, folder: Path, directory: str, hidden: Sequence[str]) -> Shipped:
        """Pack a bot or a game as the user names it, without the others' files in `hidden`."""
        if ":" not in text or text.startswith(OPENSPIEL):
            return Shipped(text)
        any_game = next(iter(GAMES.values()))()  # a bot's files do not depend on the game
        spec = read_spec(text, any_game, folder, directory or None)
        if (bot := spec.bot_folder) is not None:
            return Shipped("dir:.", parcel=self.pack(bot.path, bot.files))
        cwd = spec.cwd.resolve()
        code = _code_of(spec)
        own = cwd if directory or not code else code[-1].parent
        root = cwd if own.is_relative_to(cwd) else own
        words = [text.rpartition(":")[0]] if spec.hosted else spec.command
        named = [*code, *(cwd / os.path.expanduser(word) for word in words[1:])]
        files = [path.resolve() for path in named if os.path.isfile(path)]
        if code or directory or not spec.hosted:  # an installed module has no files to send
            private = [path for path in map(Path, hidden) if not own.is_relative_to(path.resolve())]
            files += self._files_around(text, own, private, chosen=bool(directory))
        inside = (file.relative_to(root).as_posix() for file in files if file.is_relative_to(root))
        parcel = self.pack(root, inside)
        words = moved(words, cwd, root)
        if spec.hosted:
            return Shipped(f"{words[0]}:{text.rpartition(':')[2]}", parcel=parcel)
        found = find_program(spec.command[0], cwd) is not None
        return Shipped(command=words, parcel=parcel, runs_on_host=found)

    def _files_around(
        self, text: str, folder: Path, private: Sequence[Path], *, chosen: bool
    ) -> list[Path]:
        try:
            if not chosen and _is_shared(folder):
                raise BadFolder(f"{folder} is not a folder of its own")
            limits = FolderLimits() if chosen else _SURROUNDINGS
            names = list_files(folder, built=False, limits=limits)
        except BadFolder as error:
            if chosen:
                raise
            self._say(f"Only {text} and the Python files beside it go to the workers: {error}")
            names = [file.name for file in folder.glob("*.py") if file.is_file()]
        stores = [(folder / name).parent for name in names if name.endswith(f"/{FILE_NAME}")]
        left_out = {*stores, *(path.resolve() for path in private)}
        return [
            folder / name
            for name in names
            if not (name.startswith((".", FILE_NAME)) or "/." in name)
            and left_out.isdisjoint((folder / name, *(folder / name).parents))
        ]


def moved(words: Sequence[str], cwd: Path, root: Path) -> tuple[str, ...]:
    """A command that runs in `cwd`, for running in a copy of `root` on another machine."""

    def move(word: str) -> str:
        path = cwd / os.path.expanduser(word)
        stays = cwd == root and path.is_relative_to(cwd) and not os.path.isabs(word)
        if not word or not os.path.exists(path) or (stays and ".." not in path.parts):
            return word
        if (path := path.resolve()).is_relative_to(root):
            return f"./{path.relative_to(root).as_posix()}"
        return word

    if words and _is_python(words[0]):
        return (OWN_PYTHON, *map(move, words[1:]))
    return tuple(map(move, words))


def _is_python(word: str) -> bool:
    return bool(os.path.dirname(word) and _PYTHON.fullmatch(os.path.basename(word)))


def _code_of(spec: Spec) -> list[Path]:
    """The files that its name tells of, less a program that is installed on the machine."""
    installed = set(map(Path, os.get_exec_path())) - {spec.cwd, Path()}
    return [
        file.resolve()
        for file in spec.files
        if file.is_file() and file.parent not in installed and not _is_python(str(file))
    ]


def _is_shared(folder: Path) -> bool:
    shared = [Path(tempfile.gettempdir()), Path(os.path.expanduser("~"))]
    return any(each.resolve().is_relative_to(folder) for each in shared)


def folder_of(parcel: str) -> Path:
    """Where a worker has a parcel's files."""
    return cache_folder().with_name("parcels") / parcel


def is_kept(parcel: str) -> bool:
    """Whether this worker has the parcel, which then counts as used today."""
    try:
        os.utime(folder_of(parcel))
    except FileNotFoundError:
        return False
    return True


def keep(parcel: str, archive: bytes) -> None:
    """Unpack a parcel on a worker, whole or not at all, and delete those that are long unused."""
    folder = folder_of(parcel)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in folder.parent.iterdir():
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(old)
    unfinished = folder.with_suffix(f".{secrets.token_hex(4)}")
    unpack(archive, unfinished)
    try:
        unfinished.rename(folder)
    except OSError:
        shutil.rmtree(unfinished)
        if not folder.is_dir():  # or else another worker with the same disk was quicker
            raise


class Copies:
    """One job's copies of parcels, so that what its programs write changes no later job."""

    def __init__(self) -> None:
        self._folder = folder_of(f"job-{secrets.token_hex(8)}")
        self._lock = threading.Lock()
        self._made: set[str] = set()

    def folder_of(self, parcel: str) -> Path:
        with self._lock:
            if parcel not in self._made:
                shutil.copytree(folder_of(parcel), self._folder / parcel, dirs_exist_ok=True)
                self._made.add(parcel)
            os.utime(self._folder)  # or `keep` would in time take it for a killed worker's
        return self._folder / parcel

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
