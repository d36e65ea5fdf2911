"""A tournament's or league's report: as tables for a terminal, and as a CSV or JSON file."""

import csv
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import msgspec

from trio_arena.console.running import Failure
from trio_arena.ranking.report import Report, Standing, Tally
from trio_arena.text import csv_cell, printable

# Wider than any table, so that no cell is ever cut short.
_UNLIMITED_WIDTH = 1_000_000


def standings_table(report: Report) -> str:
    """The standings, as lines for `click.echo`. Byes and ratings show only if there are some."""
    byes = any(line.byes for line in report.standings)
    rated = any(line.rating is not None for line in report.standings)
    heads = ["Rank", "Name", "Points", "Won", "Drawn", "Lost"]
    heads += ["Byes"] * byes + ["Elo", "95% interval"] * rated
    rows = []
    for line in report.standings:
        row = [line.rank, line.name, _plain(line.points), line.wins, line.draws, line.losses]
        rows.append(row + [line.byes] * byes + _rating_cells(line) * rated)
    return _table(heads, rows)


def cross_table(report: Report) -> str:
    """How each row's player did against each column's, with a line that explains the cells."""
    single = all(_games(tally) <= 1 for row in report.cross_table for tally in row)

    def cell(tally: Tally) -> str:
        if not _games(tally):
            return "."
        if single:
            return "W" * tally.wins + "D" * tally.draws + "L" * tally.losses
        return f"{tally.wins}-{tally.draws}-{tally.losses}"

    numbers = range(1, len(report.standings) + 1)
    rows = [
        [number, line.name, *map(cell, row)]
        for number, line, row in zip(numbers, report.standings, report.cross_table, strict=True)
    ]
    legend = "W won, D drawn, L lost" if single else "Won-drawn-lost"
    return f"{_table(['#', 'Name', *map(str, numbers)], rows)}\n{legend}, by the row's player."


def print_report(report: Report) -> None:
    """Print the standings and the cross table."""
    click.echo(f"{standings_table(report)}\n\n{cross_table(report)}")


def to_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"


def to_csv(report: Report) -> str:
    """A row for each player: the standing, and then the results against each opponent."""
    fields = ["wins", "draws", "losses", "byes"]
    if any(line.rating is not None for line in report.standings):
        fields += ["rating", "rating_low", "rating_high"]
    text = io.StringIO()
    writer = csv.writer(text)
    opponents = [f"vs {printable(line.name)}" for line in report.standings]
    writer.writerow(["rank", "name", "points", *fields, *opponents])
    for line, row in zip(report.standings, report.cross_table, strict=True):
        start = [line.rank, csv_cell(printable(line.name)), _plain(line.points)]
        # With letters, because a spreadsheet takes 2-1-3 for a date.
        against = [f"{t.wins}W {t.draws}D {t.losses}L" if _games(t) else "" for t in row]
        writer.writerow([*start, *(getattr(line, field) for field in fields), *against])
    return text.getvalue()


_EXPORTS = {".csv": to_csv, ".json": to_json}


def export(report: Report, path: Path) -> None:
    """Write the report in the form that the ending of `path` names. Raises `Failure`."""
    try:
        path.write_text(_EXPORTS[path.suffix.lower()](report), "utf-8", newline="")
    except OSError as error:
        raise Failure(printable(f"cannot write {path}: {error.strerror or error}")) from None


class _ResultsFile(click.Path):
    def convert(
        self,
        value: str | os.PathLike[str],
        param: click.Parameter | None,
        ctx: click.Context | None,
    ) -> Path:
        super().convert(value, param, ctx)
        path = Path(value)
        if path.suffix.lower() not in _EXPORTS:
            self.fail(f"the name must end in {' or '.join(_EXPORTS)}", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"there is no folder {str(path.parent)!r}", param, ctx)
        if not path.exists() and not os.access(path.parent, os.W_OK):
            self.fail(f"the folder {str(path.parent)!r} cannot be written to", param, ctx)
        return path


#: The type of a flag that names a file for `export`. It refuses a bad one before any game.
RESULTS_FILE = _ResultsFile(dir_okay=False, readable=False, writable=True)


def _games(tally: Tally) -> int:
    return tally.wins + tally.draws + tally.losses


def _plain(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)


def _rating_cells(line: Standing) -> list[object]:
    if line.rating is None or line.rating_low is None or line.rating_high is None:
        return ["", ""]
    return [round(line.rating), f"{round(line.rating_low)} to {round(line.rating_high)}"]


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for head in heads:
        table.add_column(head, justify="left" if head == "Name" else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    text = io.StringIO()
    Console(file=text, width=_UNLIMITED_WIDTH, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
