"""Text that comes from outside: names, JSON, and anything shown in a terminal or a table."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

NAME_LENGTH = 32
#: What a player is called who gives no name.
ANONYMOUS = "Anonymous"

_START_BYTES = 65536
_BOT_MARK = "(bot)"
# Persian, Indic scripts and emoji sequences cannot be written without these two.
_JOINERS = "\u200c\u200d"
# Unicode counts these as printable, but they show as a gap or as nothing.
_BLANKS = re.compile("[\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\U0001d159]")
# These show nothing themselves, but choose the shape of their neighbours.
_SHAPERS = re.compile(f"[{_JOINERS}\u034f\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# No composed character stands for more than this many.
_MOST_PARTS = 4
# In lower case, where "i" stands for the capital, which looks like "l".
_ASCII_LOOK_ALIKES = str.maketrans({"0": "o", "1": "l", "i": "l", "|": "l", "m": "rn", "`": "'"})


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
        and len(name) <= longest * _MOST_PARTS
        and min(len(name), len(unicodedata.normalize("NFC", name))) <= longest
        and all(map(_is_printable, name))
        and not _BLANKS.search(name)
        and any(unicodedata.category(character)[0] in "LNPS" for character in name)
    ):
        raise BadText(f"a name is 1 to {longest} printable characters")
    return name


def check_player_name(name: object) -> str:
    """Return `name` if a person or their program may be called that, or raise `BadText`."""
    if name_key(checked := check_name(name)).endswith(_BOT_MARK):
        raise BadText(f"only the server's own bots have a name that ends in {_BOT_MARK}")
    return checked


def canonical_name(name: str) -> str:
    """One spelling for all that are the same name: composed, and with nothing invisible in it.

    Compare players by this, and show each name as it was given.
    """
    return name if name.isascii() else unicodedata.normalize("NFC", _SHAPERS.sub("", name))


def name_key(name: str) -> str:
    """One key for names that a reader could take for each other.

    It ignores case, spacing, compatibility forms and invisible characters, and joins the letters
    that Unicode lists as confusable. Accents count. Where a Greek letter's two cases look like
    different Latin letters, looks come before case. Keys may change with Unicode's data, so
    work them out afresh and do not store them.
    """
    visible = filter(str.isprintable, _BLANKS.sub("", _SHAPERS.sub("", name)))
    letters = map(_look_alike, unicodedata.normalize("NFD", "".join(visible)))
    key = unicodedata.normalize("NFKD", "".join(letters)).casefold()
    return "".join(key.split()).translate(_ASCII_LOOK_ALIKES)


@lru_cache(maxsize=4096)
def _look_alike(character: str) -> str:
    """What stands for `character` in a key: ASCII, if either of its cases looks like that."""
    if character.isascii():
        return character
    plain = unicodedata.normalize("NFKD", character)
    if plain.isascii():
        return plain
    for form in (character, character.upper(), character.lower()):
        if len(form) == 1 and (prototype := form.translate(_prototypes())).isascii():
            return prototype
    if plain != character:
        return "".join(map(_look_alike, plain))
    return character.casefold().translate(_prototypes())


@cache
def _prototypes() -> dict[int, str]:
    """For each confusable character, what Unicode chose to stand for all of its kind."""
    from confusable_homoglyphs.confusables import confusables_data  # takes a while to load

    # A prototype is listed with all of its kind, and each of those with the prototype alone.
    # Right-to-left letters stand between marks of direction.
    listed = {
        one.strip("\u200e"): [other["c"].strip("\u200e") for other in others]
        for one, others in confusables_data.items()
    }
    return {
        ord(one): other
        for one, (other, *more) in listed.items()
        if len(one) == 1 and not more and (len(listed[other]) > 1 or len(other) > 1 or other < one)
    }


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
    import webencodings  # here, since a bot's process imports this module and decodes no file

    text: str = webencodings.decode(data, "utf-8", errors)[0]
    return text


def first_words(path: Path) -> set[str]:
    """The words of a file's headings, or of the start of its JSON, which tell what kind it is.

    There are none if writing to `path` would replace nothing. Raises `OSError`.
    """
    if not path.is_file():
        return set()
    with path.open("rb") as file:
        start = decode_file(file.read(_START_BYTES), "replace").strip()
    headings = start if start.startswith("{") else start.partition("\n")[0]
    return {*re.findall(r"\w+", headings)} or {*headings}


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
