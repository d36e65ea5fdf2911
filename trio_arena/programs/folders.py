"""A folder of somebody's code: its files, its version, and packing it to travel."""

import hashlib
import io
import os
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import attrs

from trio_arena.net.limits import MIB
from trio_arena.programs.faults import BadBot
from trio_arena.text import printable

_LITTER = re.compile(
    r"\.(git|hg|svn|idea|vscode|gradle|cache|venv|tox|ipynb_checkpoints|DS_Store|\w+_cache)"
    r"|venv|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|\._.*|.*\.(pyc|swp)|.*~"
)
_OUTPUT_FOLDERS = re.compile(r"build|target|out|obj|cmake-build-.*")
_OUTPUT_ENDINGS = (".o", ".obj", ".class", ".exe", ".pdb")
# How a compiled program begins on Linux and on macOS, where its name has no ending to tell by.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_DEEPEST = 40
# Well below any system's limit, so that what unpacks in one place also unpacks in a deeper one.
_LONGEST_PATH = 700
_UTF8_NAME = 0x800


class BadFolder(BadBot):
    """The folder or its archive cannot be used. The message is one line that says why."""


@attrs.frozen(kw_only=True)
class FolderLimits:
    """How much a folder may hold, apart from what `list_files` leaves out."""

    most_files: int = 20_000
    most_bytes: int = 1024 * MIB

    def check(self, files: int, size: int) -> None:
        """Raise `BadFolder` if that many files, of that size in all, are too much."""
        if files > self.most_files:
            raise BadFolder(f"it has more than {self.most_files:,} files")
        if size > self.most_bytes:
            raise BadFolder(f"its files hold more than {self.most_bytes / MIB:g} MiB")


_USUAL = FolderLimits()


def list_files(folder: Path, *, built: bool = True, limits: FolderLimits = _USUAL) -> list[str]:
    """The files that make up `folder`, as sorted relative paths with forward slashes.

    Version control and caches are left out. So is the usual build output, if the folder is to be
    `built`: without a build, compiled files may be all that there is to run.

    Raises:
        BadFolder: It is missing or too large, or has a link that leads out of it.
    """
    if not os.path.isdir(folder):
        raise BadFolder(printable(f"there is no folder {str(folder)!r}"))
    names, size = [], 0
    with _blaming(folder):
        for file in _walk(folder, folder.resolve(), built, 0):
            names.append(file.relative_to(folder).as_posix())
            size += file.stat().st_size
            limits.check(len(names), size)
    return sorted(names)


def version_of(folder: Path, names: Sequence[str]) -> str:
    """A hash of the files' names and contents, which is the same on every machine."""
    whole = hashlib.sha256()
    with _blaming(folder):
        for plain, name in sorted((unicodedata.normalize("NFC", name), name) for name in names):
            with (folder / name).open("rb") as file:
                contents = hashlib.file_digest(file, "sha256").digest()
            whole.update(plain.encode(errors="surrogateescape") + b"\0" + contents)
    return whole.hexdigest()[:32]


def copy_files(folder: Path, names: Sequence[str], target: Path) -> None:
    """Copy the files into a new folder, where anyone may read and run them."""
    with _blaming(folder):
        _make_folder(target)
        for name in names:
            with (folder / name).open("rb") as source, _create(target / name) as copy:
                shutil.copyfileobj(source, copy)


def pack(folder: Path, names: Sequence[str]) -> bytes:
    """The files as a zip archive. Raises `BadFolder`."""
    packed = io.BytesIO()
    with _blaming(folder), zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            contents = (folder / name).read_bytes()
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(
    data: bytes, target: Path, limits: FolderLimits = _USUAL, *, unwrap: bool = False
) -> None:
    """Write a zip archive from anyone into the new folder `target`. A refusal leaves nothing.

    With `unwrap`, a folder that holds all of the files is taken off, since Windows and macOS add
    one when they compress a folder.

    Raises:
        BadFolder: It is damaged or too large, or has a link or a path that leaves the folder.
    """
    target.mkdir(parents=True)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = _members(archive, limits)
            while unwrap and len({p[0] for p in members}) == 1 and min(map(len, members)) > 1:
                members = {parts[1:]: member for parts, member in members.items()}
            for parts, member in members.items():
                # zipfile stops at the size that the member declares, which has been checked.
                with archive.open(member) as source, _create(target.joinpath(*parts)) as copy:
                    shutil.copyfileobj(source, copy)
    except BaseException as error:
        shutil.rmtree(target, ignore_errors=True)
        if isinstance(error, zipfile.BadZipFile | zlib.error | EOFError | ValueError):
            raise BadFolder("it is not a zip archive, or it is damaged") from None
        if isinstance(error, OSError | RuntimeError):
            cause = getattr(error, "strerror", None) or str(error)
            raise BadFolder(printable(f"it cannot be unpacked: {cause.lower()}")) from None
        raise


def _members(
    archive: zipfile.ZipFile, limits: FolderLimits
) -> dict[tuple[str, ...], zipfile.ZipInfo]:
    members, size = {}, 0
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode(errors="replace")
        path = PurePosixPath(name.replace("\\", "/"))
        shown = printable(repr(name[:100]))
        if path.is_absolute() or ".." in path.parts or ":" in name:
            raise BadFolder(f"the path {shown} leads out of the folder")
        if name.endswith(("/", "\\")) or not path.parts or any(map(_LITTER.fullmatch, path.parts)):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise BadFolder(f"{shown} is a link; put the file itself in its place")
        if member.flag_bits & 1:
            raise BadFolder("it is locked with a password")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadFolder("it is compressed in an unusual way; make a plain zip archive")
        if len(path.parts) > _DEEPEST:
            raise BadFolder(f"its folders are nested more than {_DEEPEST} deep")
        if len(name.encode()) > _LONGEST_PATH:
            raise BadFolder(f"the path {shown} is longer than {_LONGEST_PATH} bytes")
        if path.parts in members:
            raise BadFolder(f"it has {shown} twice")
        members[path.parts] = member
        size += member.file_size
        limits.check(len(members), size)
    return members


def _walk(folder: Path, root: Path, built: bool, depth: int) -> Iterator[Path]:
    if depth >= _DEEPEST:
        raise BadFolder(f"its folders are nested more than {_DEEPEST} deep")
    for path in folder.iterdir():
        if _LITTER.fullmatch(path.name) or (built and _is_output(path, depth)):
            continue
        if path.is_symlink():
            if not Path(os.path.realpath(path)).is_relative_to(root):
                raise BadFolder(f"{path.name!r} is a link that leads out of the folder")
            if path.is_file():
                yield path
        elif path.is_dir():
            yield from _walk(path, root, built, depth + 1)
        elif path.is_file():
            yield path


def _is_output(path: Path, depth: int) -> bool:
    if path.is_dir():
        return depth == 0 and bool(_OUTPUT_FOLDERS.fullmatch(path.name))
    if path.suffix in ("", ".out") and path.is_file():
        with path.open("rb") as file:
            return file.read(4) in _COMPILED
    return path.suffix in _OUTPUT_ENDINGS


def _make_folder(folder: Path) -> None:
    if not folder.parent.exists():
        _make_folder(folder.parent)
    if not folder.is_dir():
        folder.mkdir()
        folder.chmod(0o755)


def _create(file: Path) -> io.BufferedWriter:
    _make_folder(file.parent)
    file.touch(exist_ok=False)
    file.chmod(0o755)  # Windows and zip archives lose the mark that lets a script run
    return file.open("wb")


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except BadFolder as error:
        raise BadFolder(printable(f"{folder}: {error}")) from None
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise BadFolder(printable(f"{error.filename or folder}: {cause}")) from None
