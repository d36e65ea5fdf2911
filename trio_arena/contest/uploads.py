"""Turning what a member sent into a bot's folder, without running any of it."""

import os
import tempfile
import zipfile
from io import BytesIO
from pathlib import Path, PurePosixPath

import attrs

from trio_arena.programs.archives import pack
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import FolderLimits
from trio_arena.programs.hand_ins import as_folder
from trio_arena.referee.bot_folder import WELL_KNOWN, read_bot_folder, rivals_of
from trio_arena.text import printable

_BY_ENDING = {PurePosixPath(name).suffix: name for name in (*WELL_KNOWN, "bot.go", "bot.c")}
_ARCHIVE = "upload.zip"
_ZIP_BEGINS = (b"PK\x03\x04", b"PK\x05\x06")


@attrs.frozen
class Upload:
    #: The hash of its files.
    version: str
    #: Those files and no others, as a zip.
    archive: bytes


def read_upload(data: bytes, filename: str, limits: FolderLimits) -> Upload:
    """Read a zip, or one file of code, which gets the name that makes it a bot. It blocks.

    Raises:
        BadFolder: It is no bot or several, or is past `limits`, or leads out of its folder.
    """
    if not data:
        raise BadFolder("it is empty")
    ending = PurePosixPath(filename.strip().lower().removesuffix(".txt")).suffix
    if ending == ".zip" or not filename or data.startswith(_ZIP_BEGINS):
        name = _ARCHIVE
    elif (name := _BY_ENDING.get(ending, "")) == "":
        raise BadFolder(f"it must be a zip, or one file that ends in {', '.join(_BY_ENDING)}")
    with tempfile.TemporaryDirectory(prefix="trio-arena-upload-") as scratch:
        file, folder = Path(scratch, name), Path(scratch, "bot")
        file.write_bytes(data)
        try:
            bot = read_bot_folder(as_folder(file, folder, limits))
        except BadFolder as error:
            cause = str(error).removeprefix(str(folder)).removeprefix(_ARCHIVE)
            raise BadFolder(cause.removeprefix(os.sep).removeprefix(": ")) from None
        if rivals := rivals_of(bot):
            both = f"{bot.recipe.main} and {rivals[0]}"
            raise BadFolder(printable(f"it has two bots, {both}, so hand in only the one to play"))
        return Upload(bot.version, pack(folder, bot.names))


def files_in(archive: bytes) -> list[str]:
    with zipfile.ZipFile(BytesIO(archive)) as opened:
        return opened.namelist()


def file_from(archive: bytes, name: str) -> bytes | None:
    with zipfile.ZipFile(BytesIO(archive)) as opened:
        return opened.read(name) if name in opened.namelist() else None
