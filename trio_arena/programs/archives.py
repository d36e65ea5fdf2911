"""Zip archives of programs: packing a list of files, and unpacking what anyone has sent."""

import io
import os
import posixpath
import re
import shutil
import stat
import struct
import sys
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import (
    DEEPEST,
    LITTER,
    USUAL_LIMITS,
    VENV_MARK,
    FolderLimits,
    create_file,
    make_folder,
)
from trio_arena.text import printable

#: How the name of an archive ends. Only zip archives are unpacked.
ARCHIVE = re.compile(r"\.(zip|rar|7z|tgz|tar(\.\w+)?)$", re.IGNORECASE)

# Well below any system's limit, so that what unpacks in one place also unpacks in a deeper one.
_LONGEST_PATH, _LONGEST_NAME = 700, 255
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|[. ]$')
#: What `zipfile` raises for an archive that is damaged.
DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, NotImplementedError)
# A member's entry in the directory: the lengths of its three texts, and where its own header is.
_ENTRY = struct.Struct("<28x3H8xI")
# In that entry and in that header, the byte that has the mark for a name in UTF-8.
_MARK_IN_ENTRY, _MARK_IN_HEADER, _UTF8_MARK = 9, 7, 0x08

Members = dict[PurePosixPath, zipfile.ZipInfo]


def pack(folder: Path, names: Sequence[str]) -> bytes:
    """The files as a zip archive."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            contents = (folder / name).read_bytes()
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED, 1)
    return packed.getvalue()


def unpack(data: bytes, target: Path, limits: FolderLimits = USUAL_LIMITS) -> None:
    """Write a zip archive from anyone into the new folder `target`. A failure leaves nothing.

    A link to another of its files becomes a copy of that file, and any other link is left out.

    Raises:
        BadFolder: It is damaged or too large, or has a path that leaves the folder.
        OSError: The disk is at fault.
    """
    try:
        with _open(data) as archive:
            members = _without_links(archive, _members(archive, limits))
            limits.check(len(members), sum(member.file_size for member in members.values()))
            make_folder(target)
            for path, member in members.items():
                # zipfile stops at the size that the member declares, which has been checked.
                with archive.open(member) as source, create_file(target / path) as copy:
                    shutil.copyfileobj(source, copy)
    except BaseException as error:
        shutil.rmtree(target, ignore_errors=True)
        if isinstance(error, DAMAGE):
            raise BadFolder("it is not a zip archive, or it is damaged") from None
        if isinstance(error, FileExistsError | NotADirectoryError):
            raise BadFolder("it has two files, or a file and a folder, of one name") from None
        raise


def _open(data: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except UnicodeDecodeError:  # zipfile gives up on all members for the name of one
        return zipfile.ZipFile(io.BytesIO(_without_false_marks(data)))


def _without_false_marks(data: bytes) -> bytearray:
    """The archive, in which no name is marked as UTF-8 unless it is."""
    mended, end = bytearray(data), data.rindex(b"PK\x05\x06")
    [at] = struct.unpack_from("<16xI", data, end)
    while data.startswith(b"PK\x01\x02", at):
        *lengths, header = _ENTRY.unpack_from(data, at)
        name = data[at + _ENTRY.size : at + _ENTRY.size + lengths[0]]
        if name.decode(errors="ignore").encode() != name and header < at:
            mended[at + _MARK_IN_ENTRY] &= ~_UTF8_MARK
            mended[header + _MARK_IN_HEADER] &= ~_UTF8_MARK
        at += _ENTRY.size + sum(lengths)
    return mended


def _members(archive: zipfile.ZipFile, limits: FolderLimits) -> Members:
    """Each file by its path, once all paths are known to be safe and within `limits`."""
    names = [(member.filename.replace("\\", "/"), member) for member in archive.infolist()]
    venvs = tuple(n.removesuffix(VENV_MARK) for n, _ in names if n.endswith(f"/{VENV_MARK}"))
    limits.check(len(venvs), 0)
    members: Members = {}
    folders = set[PurePosixPath]()
    for name, member in names:
        path = PurePosixPath(name)
        _check_inside(path)
        is_litter = name.startswith(venvs) or any(map(LITTER.fullmatch, path.parts))
        if name.endswith("/") or not path.parts or is_litter:
            continue
        path = PurePosixPath(*map(_allowed_here, path.parts))
        _check_member(member)
        check_path(path)
        if members.setdefault(path, member) is not member:
            raise BadFolder(f"it has {_shown(path)} twice")
        limits.check(len(members), 0)
        folders.update(path.parents[:-1])
        if len(folders) > limits.most_files:
            raise BadFolder(f"it has more than {limits.most_files:,} folders")
    return members


def _allowed_here(name: str) -> str:
    """The name of a file or a folder, changed only if this system cannot have it."""
    if len(encoded := name.encode()) > _LONGEST_NAME:
        name = f"{name[:20]}~{zlib.crc32(encoded):08x}~{name[-20:]}"
    return _NOT_ON_WINDOWS.sub("_", name) if sys.platform == "win32" else name


def _check_member(member: zipfile.ZipInfo) -> None:
    if member.flag_bits & 1:
        raise BadFolder("it is locked with a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFolder("it is compressed in an unusual way; make a plain zip archive")


def check_path(path: PurePosixPath) -> None:
    """Raise `BadFolder` unless a file that came in an archive may be written at `path`."""
    _check_inside(path)
    if len(path.parts) > DEEPEST:
        raise BadFolder(f"its folders are nested more than {DEEPEST} deep")
    if len(os.fsencode(path)) > _LONGEST_PATH:
        raise BadFolder(f"the path {_shown(path)} is longer than {_LONGEST_PATH} bytes")


def _check_inside(path: PurePosixPath) -> None:
    if path.is_absolute() or ".." in path.parts:
        raise BadFolder(f"the path {_shown(path)} leads out of the folder")


def _shown(path: PurePosixPath) -> str:
    return printable(repr(str(path)[:100]))


def _without_links(archive: zipfile.ZipFile, members: Members) -> Members:
    files = {p: member for p, member in members.items() if not _is_link(member)}
    linked = {}
    for path in members.keys() - files.keys():
        with archive.open(members[path]) as link:
            text = link.read(_LONGEST_PATH).decode(errors="replace")
        if target := files.get(PurePosixPath(posixpath.normpath(path.parent / text))):
            linked[path] = target
    return files | linked


def _is_link(member: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)
