"""Undoing, in a program's copy, what its author's editor did and this machine's tools refuse."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from trio_arena.net.limits import MIB
from trio_arena.programs.languages import cpp, javascript, python
from trio_arena.programs.languages.code import C_NOISE
from trio_arena.text import decode_file

#: For the languages that demand UTF-8, a pattern that finds comments and steps over quoted text.
STRICT_ABOUT_UTF8 = {".java": C_NOISE, ".go": C_NOISE, ".py": python.NOISE}

_OTHER_SOURCES = (*cpp.LANGUAGE.endings, *cpp.HEADERS, *javascript.LANGUAGE.endings)
_SCRIPT_ENDINGS = (".sh", ".bash", ".mk")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def mend(copy: Path, names: Iterable[str]) -> None:
    """Give scripts this system's line endings, and make sources UTF-8, at least in comments."""
    for file in (copy / name for name in names):
        is_script = file.suffix in _SCRIPT_ENDINGS or file.name in cpp.MAKEFILES
        is_source = file.suffix in STRICT_ABOUT_UTF8 or file.suffix in _OTHER_SOURCES
        if (is_script or is_source or not file.suffix) and file.stat().st_size < MIB:
            data = mended = file.read_bytes()
            with suppress(UnicodeError):  # it has the mark of UTF-16, and is no text
                mended = _mended(decode_file(data, "surrogateescape"), file, is_script) or data
            if mended != data:
                file.write_bytes(mended)


def _mended(text: str, file: Path, is_script: bool) -> bytes:
    """The file in UTF-8 with no byte order mark, or nothing for a file that is data."""
    if noise := STRICT_ABOUT_UTF8.get(file.suffix):
        if _STRAY_BYTE.search(text):
            text = noise.sub(lambda m: _STRAY_BYTE.sub("?", m[0]) if m["comment"] else m[0], text)
    elif "\0" in text or not (is_script or text.startswith("#!") or file.suffix in _OTHER_SOURCES):
        return b""
    if is_script or text.startswith("#!"):
        text = text.replace("\r\n", "\n")
    return text.encode(errors="surrogateescape")


def stray_byte_line(file: Path) -> int | None:
    """The number of the first line that `mend` cannot make UTF-8, if the language demands that."""
    if (noise := STRICT_ABOUT_UTF8.get(file.suffix)) is None:
        return None
    with suppress(UnicodeError), file.open("rb") as opened:
        text = decode_file(opened.read(MIB), "surrogateescape")
        code = noise.sub(lambda m: "\n" * m[0].count("\n") if m["comment"] else m[0], text)
        if found := _STRAY_BYTE.search(code):
            return code.count("\n", 0, found.start()) + 1
    return None
