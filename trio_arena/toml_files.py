"""Reading TOML as people save and type it, with errors that say what to change."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Collection
from typing import Any

from trio_arena.text import BadText, decode_file


def read_toml(data: bytes, *, plain_spaces: bool = False) -> dict[str, Any]:
    """Raises `BadText`. With `plain_spaces`, a no-break space is taken for an ordinary one."""
    try:
        text = decode_file(data)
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
    except ValueError:  # Python will not read a number of thousands of digits
        raise BadText("a number in it is far too long") from None


def plain_word(text: str) -> str:
    """A key or a name in its usual spelling, whatever its case and its spaces or underscores."""
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", text).strip().lower())


def choose(text: str, choices: Collection[str], what: str) -> str:
    """The one of `choices` that `text` spells, or else raise `BadText` with the nearest."""
    if plain_word(text) in choices:
        return plain_word(text)
    close = [choice for choice in choices if choice.startswith(plain_word(text) + "-")]
    close += difflib.get_close_matches(plain_word(text), choices, 1)
    advice = f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
    raise BadText(f"there is no {what} {text!r}; {advice}")


def check_keys(table: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Return `table` with each key in its usual spelling, or raise `BadText`."""
    keyed = {choose(key, known, "setting"): value for key, value in table.items()}
    if len(keyed) < len(table):
        raise BadText("a setting is given twice, in two spellings")
    return keyed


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
