"""Turning a hand-in, however it was packed, into the folder that its author worked in."""

import re
import shutil
import tempfile
import unicodedata
from contextlib import suppress
from pathlib import Path

import attrs

from trio_arena.programs.archives import ARCHIVE, check_path, unpack
from trio_arena.programs.candidates import is_code
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import (
    USUAL_LIMITS,
    FolderLimits,
    create_file,
    list_files,
    make_folder,
)
from trio_arena.programs.languages.code import File, read_text
from trio_arena.programs.languages.java import public_class
from trio_arena.text import printable

_MOST_ARCHIVES = 20
_RELATIVE_IMPORT = r"^[ \t]*from[ \t]+\."

#: By the name that each file is to have, where it is now.
Files = dict[File, Path]


def as_folder(
    handed_in: Path,
    spare: Path,
    limits: FolderLimits = USUAL_LIMITS,
    *,
    built: bool = True,
    every_archive: bool = False,
) -> Path:
    """The folder of a hand-in: itself, or the new folder `spare` if anything had to change.

    Zip archives are opened, also those inside others, and the folder that a desktop wraps around
    the files is taken off. Archives that lie beside code are taken for its data, and stay closed
    unless `every_archive` is asked for. `built` is as for `list_files`.

    Raises:
        BadFolder: It is too large, or an archive that holds all of its code cannot be opened.
    """
    if handed_in.is_file():
        given = {File(handed_in.name): handed_in}
    else:
        given = _files_in(handed_in, built)
    with tempfile.TemporaryDirectory(prefix="trio-arena-") as scratch:
        files = _Opener(Path(scratch), limits, every_archive).open_archives(given)
        files = _in_their_package(_named_as_meant(files))
        if files == given and handed_in.is_dir():
            return handed_in
        limits.check(len(files), _size_of(files))
        for name in files:  # an inner archive's files have been put under its own name
            check_path(name)
        make_folder(spare)
        try:
            for name, file in files.items():
                with file.open("rb") as source, create_file(spare / name) as copy:
                    shutil.copyfileobj(source, copy)
        except (FileExistsError, NotADirectoryError):
            raise BadFolder("it has two files, or a file and a folder, of one name") from None
    return spare


def _files_in(folder: Path, built: bool) -> Files:
    return {File(name): folder / name for name in list_files(folder, built=built)}


def _size_of(files: Files) -> int:
    return sum(file.stat().st_size for file in files.values())


@attrs.define
class _Opener:
    """Opens the archives of one hand-in, which all draw on the same limits."""

    scratch: Path
    limits: FolderLimits
    every_archive: bool
    _opened: int = 0
    _bytes: int = 0

    def open_archives(self, files: Files) -> Files:
        archives = [name for name in files if ARCHIVE.search(name.name)]
        if any(map(is_code, files)):
            for name in archives if self.every_archive else ():
                with suppress(BadFolder):
                    inner = self._open(name, files[name])
                    if any(map(is_code, inner)):
                        files = _under(name.with_name(f"{name.stem} (unpacked)"), inner) | files
            return files
        rest = {name: file for name, file in files.items() if name not in archives}
        for name in archives:
            own_folder = ARCHIVE.sub("", name.name).strip(". ") or "_"
            place = name.parent if len(archives) == 1 else name.parent / own_folder
            rest |= _under(place, self._open(name, files[name]))
        return rest

    def _open(self, name: File, archive: Path) -> Files:
        if not name.name.lower().endswith(".zip"):
            raise BadFolder(printable(f"only zip archives are opened, and {name} is not one"))
        self._opened += 1
        if self._opened > _MOST_ARCHIVES:
            raise BadFolder(f"it has more than {_MOST_ARCHIVES} archives")
        USUAL_LIMITS.check(1, archive.stat().st_size)
        folder = self.scratch / str(self._opened)
        try:
            unpack(archive.read_bytes(), folder, self.limits)
        except BadFolder as error:
            raise BadFolder(printable(f"{name}: {error}")) from None
        files = _files_in(folder, built=False)
        self._bytes += _size_of({n: f for n, f in files.items() if not ARCHIVE.search(n.name)})
        self.limits.check(0, self._bytes)
        return _unwrapped(self.open_archives(files))


def _under(folder: File, files: Files) -> Files:
    return {folder / name: file for name, file in files.items()}


def _unwrapped(files: Files) -> Files:
    """Without the folders that hold all of the files, unless the code counts on their names."""
    while len(tops := {name.parts[0] for name in files}) == 1:
        top = tops.pop()
        if File(top) in files or top == "src" or _is_package(top, files):
            break
        files = {name.relative_to(top): file for name, file in files.items()}
    return files


def _is_package(top: str, files: Files) -> bool:
    """Whether the Python modules in the folder `top` import each other by way of its name."""
    if any(name.parts[1] in (top, f"{top}.py") for name in files):
        return False
    own = rf"{_RELATIVE_IMPORT}|^[ \t]*(from|import)[ \t]+{re.escape(top)}\b"
    return _any_module_has(own, File(top), files)


def _any_module_has(pattern: str, folder: File, files: Files) -> bool:
    modules = (f for name, f in files.items() if (name.parent, name.suffix) == (folder, ".py"))
    return any(re.search(pattern, read_text(file), re.MULTILINE) for file in modules)


def _in_their_package(files: Files) -> Files:
    """Python's relative imports need a folder around the modules, which an upload may have lost."""
    lost = _any_module_has(_RELATIVE_IMPORT, File(), files) and File("bot.toml") not in files
    return _under(File("package"), files) if lost else files


def _named_as_meant(files: Files) -> Files:
    """With accents joined to their letters, which macOS parts, and Java files named as javac needs.

    Browsers and course sites rename files, as to `Server (1).java`.
    """
    named: Files = {}
    for name, file in files.items():
        meant = File(unicodedata.normalize("NFC", str(name)))
        if name.suffix == ".java" and (kind := public_class(read_text(file))):
            meant = meant.with_stem(kind)
        named[name if meant in files or meant in named else meant] = file
    return named
