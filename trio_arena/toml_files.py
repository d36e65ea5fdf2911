"""Reading TOML as people save and type it, with errors that say what to change."""

import codecs
import re
import tomllib
from typing import Any

from trio_arena.text import BadText


def read_toml(data: bytes, *, plain_spaces: bool = False) -> dict[str, Any]:
    """Raises `BadText`. With `plain_spaces`, a no-break space is taken for an ordinary one."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise BadText(f"line {line} is not UTF-8; save the file as UTF-8") from None
    text = re.sub(r"\r\n?", "\n", text)
    if plain_spaces:
        text = text.replace("\N{NO-BREAK SPACE}", " ")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise BadText("it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line_text = text.split("\n")[int(place[1]) - 1].strip()[:100] if place else ""
        raise BadText(
            f"it is not TOML: {error}: {line_text}{_hint(line_text)}".rstrip(": ")
        ) from None


def _hint(line: str) -> str:
    if re.search("[“”‘’]", line):
        return '; use straight quotes, as in "text"'
    if "\N{NO-BREAK SPACE}" in line:
        return "; it has a no-break space, so type a plain one in its place"
    if "\\" in line:
        return "; put text with backslashes in 'single quotes'"
    if re.search(r"=\s*[^\W\d]", line):
        return '; put text in "quotes"'
    if re.match(r"[^\"'=]*(\S\s+[^\s=]|[^\0-~])[^=]*=", line):
        return '; put a name with spaces or accents in "quotes"'
    return ""
