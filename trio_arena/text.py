"""Text that comes from outside: names, JSON, and anything shown in a terminal or a table."""

import unicodedata
from typing import Any

import msgspec
import webencodings

NAME_LENGTH = 32

# Persian, Indic scripts and emoji sequences cannot be written without these two.
_JOINERS = "\u200c\u200d"


class BadText(ValueError):
    """The text cannot be accepted. The message gives the cause and does not repeat the text."""


def _is_printable(character: str) -> bool:
    return (
        character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs"
    )


def check_name(name: object, longest: int = NAME_LENGTH) -> str:
    """Return `name` if a player may be called that, or raise `BadText`."""
    if not (
        isinstance(name, str)
        and len(name) <= longest
        and name.strip().strip(_JOINERS)
        and all(map(_is_printable, name))
    ):
        raise BadText(f"a name is 1 to {longest} printable characters")
    return name


def printable(text: str) -> str:
    """Make one line that is safe in a terminal or a log, by escaping control characters."""
    if text.isprintable():
        return text
    return "".join(c if _is_printable(c) else c.encode("unicode_escape").decode() for c in text)


def excerpt(data: bytes, longest: int = 200) -> str:
    """Show the start of some received bytes as one safe line."""
    text = printable(data[: longest * 4].decode(errors="backslashreplace"))
    return text if len(text) <= longest else text[:longest] + "…"


def csv_cell(text: str) -> str:
    """Keep a spreadsheet from running `text` as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def decode_file(data: bytes, errors: str = "strict") -> str:
    """Decode a saved text file: as UTF-8, unless its byte order mark says UTF-16."""
    text: str = webencodings.decode(data, "utf-8", errors)[0]
    return text


def json_object(data: bytes | str) -> dict[str, Any]:
    """Decode one JSON object, or raise `BadText`."""
    try:
        value = msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError):
        raise BadText("that is not JSON") from None
    except RecursionError:
        raise BadText("that JSON is nested too deeply") from None
    if not isinstance(value, dict):
        raise BadText("that is not a JSON object")
    return value


def whole_number(value: object) -> int | None:
    """Read a JSON number or a decimal string as an integer. Anything else gives None."""
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str):
        digits = value.strip().removeprefix("-")
        if digits.isascii() and digits.isdigit() and len(digits) <= 18:
            return int(value.strip())
    return None
