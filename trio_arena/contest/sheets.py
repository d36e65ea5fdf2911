"""CSV files as spreadsheets and course sites save them, and writing one that they can open."""

import csv
import io
import os
import re
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from trio_arena.net.limits import MIB
from trio_arena.text import BadText, csv_cell, decode_file, first_words, printable

_LARGEST_MIB = 10
_DELIMITERS = ",;\t"

#: Each row that is not blank, with the number of its last line.
Rows = list[tuple[int, list[str]]]


@contextmanager
def reading_sheet(path: Path) -> Iterator[str]:
    """Yield the file's text. What goes wrong in the block is raised as `BadText`, with its name."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_MIB * MIB + 1)
        if len(data) > _LARGEST_MIB * MIB:
            raise BadText(f"it is over {_LARGEST_MIB} MiB, which is too large for a class")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise BadText('it is a spreadsheet\'s own file; save it as "CSV UTF-8"')
        yield decode_file(data)
        return
    except OSError as error:
        cause = (error.strerror or "it cannot be read").lower()
    except UnicodeError:
        cause = 'it is not UTF-8; in a spreadsheet, save it as "CSV UTF-8"'
    except (BadText, csv.Error) as error:
        cause = str(error)
    raise BadText(printable(f"{path}: {cause}"))


def usual_delimiter(text: str) -> str:
    return max(_DELIMITERS, key=re.sub(r'"[^"]*"', "", text).count)


def rows_of(text: str, delimiter: str) -> Rows:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    return [(reader.line_num, row) for row in reader if "".join(row).strip()]


def plain(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", heading).casefold()))


def safe_cells(row: Iterable[object]) -> list[object]:
    """The row with no text that a spreadsheet would run. Numbers stay numbers."""
    return [csv_cell(printable(cell)) if isinstance(cell, str) else cell for cell in row]


def refuse_other_kind(path: Path, is_same_kind: Callable[[set[str]], bool], cure: str) -> None:
    """Raise `BadText` if a file is at `path`, unless the words of its headings pass the test."""
    with writing(path):
        if (found := first_words(path)) and not is_same_kind(found):
            raise BadText(printable(f"{path} is there already, as a file of another kind; {cure}"))


def write_sheet(path: Path, rows: Iterable[Sequence[object]], delimiter: str = ",") -> None:
    """Replace the file in one step, with one that only its owner can read. Raises `BadText`."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    # Without a byte order mark, Excel reads a CSV file in the machine's own encoding.
    data = text.getvalue().encode("utf-8-sig")
    with writing(path):
        if path.exists() and not path.is_file():  # such as a pipe
            path.write_bytes(data)
            return
        with tempfile.TemporaryDirectory(dir=(target := path.resolve()).parent) as folder:
            new = Path(folder, target.name)
            new.touch(mode=0o600)
            new.write_bytes(data)
            os.replace(new, target)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Raise the block's `OSError` as `BadText`."""
    try:
        yield
    except OSError as error:
        raise BadText(printable(f"cannot write {path}: {error.strerror}")) from None
