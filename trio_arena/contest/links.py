"""Personal links, and the CSV file that keeps them for a mail merge."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from trio_arena.contest.sheets import (
    reading_sheet,
    rows_of,
    safe_cells,
    usual_delimiter,
    write_sheet,
    writing,
)
from trio_arena.store.members import Credentials, Member
from trio_arena.text import BadText, printable

Row = Mapping[str, object]


def site_of(url: str) -> str:
    """The scheme, host and port of a server, given its address or a contest's. Raises `BadText`."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise BadText(printable(f"{url!r} is not an address such as http://arena.example.org:8000"))
    site = f"{parts.scheme}://{parts.netloc}"
    if parts.path.strip("/").partition("/")[0] not in ("", "contests"):
        raise BadText(printable(f"a server cannot live under the path {parts.path}; give {site}"))
    return site


def facts_of(member: Member) -> dict[str, object]:
    shown = ("name", "nickname", "id", "email", "team", "staff", "number")
    return {name: getattr(member, name) for name in shown}


def row_for(member: Member, secrets: Credentials, site: str) -> dict[str, object]:
    link = f"{site}/contests#link={secrets.link}"
    return {"name": member.name, "token": secrets.token, "link": link, **facts_of(member)}


class LinksFile:
    """A file with a row for each member, to which the host may have added columns."""

    def __init__(self, path: Path) -> None:
        """Raises `BadText` if it is another file, or cannot be written. So no token is lost."""
        self._path, self._delimiter = path, ","
        self._rows: list[dict[str, object]] = []
        self._headings: list[str] = []
        if path.is_file():
            with reading_sheet(path) as text:
                self._delimiter = usual_delimiter(text.partition("\n")[0])
                self._headings, *rows = [row for _, row in rows_of(text, self._delimiter)] or [[]]
                if self._headings and not {"name", "token"} <= {*self._headings}:
                    raise BadText("it is not a file of links; give --csv another name")
            self._rows = [dict(zip(self._headings, row, strict=False)) for row in rows]
        with writing(path):
            tempfile.TemporaryFile(dir=path.resolve().parent).close()

    def put(self, rows: Sequence[Row]) -> None:
        """Replace these members' rows, or add them. Raises `BadText`."""
        earlier = list(self._rows)
        for row in rows:
            new = dict(zip(row, safe_cells(row.values()), strict=True))
            # A file from an earlier version has no numbers, but then no two names were the same.
            own = [old for old in earlier if _is_about(old, new)]
            for old in own:
                old.update(new)
            self._rows += [] if own else [new]
        headings = list(dict.fromkeys([*self._headings, *(name for row in rows for name in row)]))
        cells = ([row.get(name, "") for name in headings] for row in self._rows)
        if rows:
            write_sheet(self._path, [headings, *cells], self._delimiter)


def _is_about(old: Row, new: Row) -> bool:
    if not old.get("number"):
        return old.get("name") == new["name"] == new["nickname"]
    # The file may also hold the members of another data folder, which has the same numbers.
    is_alike = any(new[fact] and old.get(fact) == new[fact] for fact in ("name", "id", "email"))
    return is_alike and str(old["number"]) == str(new["number"])
