"""The checker's own reading of a Warfare scoreboard, in any wording and any order."""

import re
from collections.abc import Collection

import attrs

_NUMBER = re.compile(r"-?[0-9]{1,9}")
_WORD = re.compile(r"[^\W\d_]+")


@attrs.frozen
class Row:
    score: int
    #: Whatever else the row says, which is how it tells the living from the dead.
    status: tuple[str, ...]


def read_rows(line: str, names: Collection[str]) -> dict[str, Row]:
    """The rows on one line: each of the lower-case `names` that has a number with it."""
    line = line.lower()
    found = list(re.finditer("|".join(rf"\b{name}\b" for name in names), line))
    ends = [match.start() for match in found[1:]] + [len(line)]
    rows = {}
    for match, end in zip(found, ends, strict=False):
        before = line[: match.start()] if len(found) == 1 else ""
        after = line[match.end() : end]
        if numbers := _NUMBER.findall(after) or _NUMBER.findall(before)[-1:]:
            rows[match[0]] = Row(int(numbers[0]), tuple(_WORD.findall(f"{before} {after}")))
    return rows


def strangers(lines: Collection[str], names: Collection[str]) -> list[str]:
    """The other names in `lines` that have a row of the same form as the row of one of `names`."""
    forms = set()
    for line in lines:
        if len(rows := read_rows(line, names)) == 1:
            before, _, after = line.lower().partition(*rows)
            forms.add(f"{_form(before)}(.{{1,40}}?){_form(after)}")
    matches = (re.fullmatch(form, line, re.IGNORECASE) for form in forms for line in lines)
    found = {match[1].strip() for match in matches if match}
    return sorted(name for name in found if not any(own in name.lower() for own in names))


def _form(text: str) -> str:
    """A pattern for `text` with any numbers and any padding."""
    number = f"{_NUMBER.pattern}+"  # possessive, or a long run of digits would take for ever
    parts = re.findall(rf"{_NUMBER.pattern}|\S", text)
    return r"\s*".join(["", *(number if p[-1].isdigit() else re.escape(p) for p in parts), ""])
