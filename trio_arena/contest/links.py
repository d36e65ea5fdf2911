"""Personal links, and the CSV file that keeps them for a mail merge."""

import tempfile
from collections import defaultdict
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
from trio_arena.hall.ids import hash_token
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

    def __init__(self, path: Path, folder: Path, issued: Mapping[str, int]) -> None:
        """`issued` has the member's number for the hash of each token of the data `folder`.

        Raises `BadText` if the file is of another kind, has another folder's tokens, or cannot be
        written. So no token is lost.
        """
        self._path, self._delimiter = path, ","
        self._rows: list[dict[str, object]] = []
        self._headings: list[str] = []
        self._by_member = defaultdict[object, list[dict[str, object]]](list)
        if path.is_file():
            with reading_sheet(path) as text:
                self._read(text, folder, issued)
        with writing(path):
            tempfile.TemporaryFile(dir=path.resolve().parent).close()

    def _read(self, text: str, folder: Path, issued: Mapping[str, int]) -> None:
        self._delimiter = usual_delimiter(text.partition("\n")[0])
        (_, self._headings), *rows = rows_of(text, self._delimiter) or [(0, [])]
        if self._headings and not {"name", "token"} <= {*self._headings}:
            raise BadText("it is not a file of links; give --csv another name")
        has_tokens = False
        for _, cells in rows:
            self._rows.append(row := dict[str, object](zip(self._headings, cells, strict=False)))
            token = str(row.get("token", "")).strip()
            if (member := issued.get(hash_token(token))) is not None:
                self._by_member[member].append(row)
            has_tokens |= bool(token)
        if has_tokens and not self._by_member:
            raise BadText(
                f"the data folder {folder} knows none of its tokens. Give the --data that the "
                "server has (or set TRIO_ARENA_DATA), or give --csv another name. Nothing was "
                "changed"
            )

    def put(self, rows: Sequence[Row]) -> None:
        """Replace these members' rows, or add them. Raises `BadText`."""
        for row in rows:
            new = dict(zip(row, safe_cells(row.values()), strict=True))
            for old in (own := self._by_member[row["number"]]):
                old.update(new)
            self._rows += [] if own else [new]
        headings = list(dict.fromkeys([*self._headings, *(name for row in rows for name in row)]))
        cells = ([row.get(name, "") for name in headings] for row in self._rows)
        if rows:
            write_sheet(self._path, [headings, *cells], self._delimiter)
