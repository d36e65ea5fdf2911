"""A tournament's or league's report: as tables for a terminal, and as a CSV or JSON file."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import click
import msgspec

from trio_arena.ranking.report import BY_MEAN_SCORE, BY_RATING, Report, Tally
from trio_arena.terminal.printing import text_table
from trio_arena.terminal.running import Failure
from trio_arena.text import csv_cell, first_words, printable

# A cross table of more players would not fit across a terminal.
_MOST_CROSSED = 24
_MOST_NAMED = 5


def standings_table(report: Report) -> str:
    """The standings, as lines for `click.echo`. Byes and ratings show only if there are some."""
    byes = any(line.byes for line in report.standings)
    rated = any(line.rating is not None for line in report.standings)
    scored = report.ranked_by == BY_MEAN_SCORE
    heads = ["Rank", "Name", "Points", "Won", "Drawn", "Lost"]
    heads += ["Byes"] if byes else []
    heads += ["Mean score" if scored else "Elo", "95% interval"] if rated or scored else []
    rows = []
    for line in report.standings:
        row = [line.rank, line.name, _plain(line.points, 2), line.wins, line.draws, line.losses]
        rating = _estimate_cells(line.rating, line.rating_low, line.rating_high, "z.0f")
        mean = _estimate_cells(line.mean_score, line.mean_score_low, line.mean_score_high, "+z.3f")
        row += [line.byes] if byes else []
        rows.append(row + (mean if scored else rating if rated else []))
    rows += [["-", each.name, "dropped", *[""] * (len(heads) - 3)] for each in report.dropped]
    return text_table(heads, rows)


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
    return f"{text_table(['#', 'Name', *map(str, numbers)], rows)}\n{legend}, by the row's player."


def notes(report: Report) -> Iterator[str]:
    """What a reader must know that the tables do not show, a line each."""
    standings, leaders = report.standings, report.leaders
    if len(leaders) > 1:
        by_lot = ", and the seed settled their order" if standings[1].rank > 1 else ""
        yield f"First place is shared by {_some(leaders)}{by_lot}."
    if report.ranked_by == BY_RATING and any(line.byes for line in standings):
        yield "Ranked by Elo, since a bye adds points that were not played for."
    if forfeits := sorted((line for line in standings if line.forfeits), key=lambda s: -s.forfeits):
        yield f"Forfeits: {', '.join(f'{line.name} {line.forfeits:,}' for line in forfeits)}"
    if report.move_limit_games:
        yield f"Drawn at the move limit: {report.move_limit_games:,}"
    for each in report.dropped:
        yield f"{each.name} was dropped after its trial game: {each.reason}"
    if report.repeated:
        pairings = _some([" v ".join(names) for names in report.repeated])
        yield f"Warning: the same few games were repeated in {pairings}."
        yield "The intervals are then too narrow. Vary the games by raising opening-moves."


def print_report(report: Report) -> None:
    """Print the standings, the cross table unless it is vast, and any notes."""
    crossed = "The cross table is too large to print. --results writes it to a file."
    if not report.cross_table:
        crossed = ""
    elif len(report.standings) <= _MOST_CROSSED:
        crossed = cross_table(report)
    parts = (standings_table(report), crossed, "\n".join(map(printable, notes(report))))
    click.echo("\n\n".join(filter(None, parts)))


def to_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"


def to_csv(report: Report) -> str:
    """A row for each player: the standing, and then the results against each opponent."""
    fields = ["wins", "draws", "losses", "byes"]
    if any(line.rating is not None for line in report.standings):
        fields += ["rating", "rating_low", "rating_high"]
    if report.ranked_by == BY_MEAN_SCORE:
        fields += ["mean_score", "mean_score_low", "mean_score_high"]
    opponents = [f"vs {printable(line.name)}" for line in report.standings if report.cross_table]
    # After the opponents, so that it moves no column for a program that reads them by position.
    forfeits = any(line.forfeits for line in report.standings)
    heads = ["rank", "name", "points", *fields, *opponents]
    heads += ["forfeits"] if forfeits else []
    heads += ["note"] if report.dropped else []
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(heads)
    for line, row in zip_longest(report.standings, report.cross_table):
        start = [line.rank, csv_cell(printable(line.name)), _plain(line.points)]
        # With letters, because a spreadsheet takes 2-1-3 for a date.
        against = [f"{t.wins}W {t.draws}D {t.losses}L" if _games(t) else "" for t in row or ()]
        cells = [*start, *(getattr(line, field) for field in fields), *against]
        cells += [line.forfeits] if forfeits else []
        writer.writerow([*cells, ""] if report.dropped else cells)
    for each in report.dropped:
        name, note = csv_cell(printable(each.name)), printable(f"dropped: {each.reason}")
        writer.writerow(["", name, *[""] * (len(heads) - 3), note])
    return text.getvalue()


# Without a byte order mark, Excel reads a CSV file in the machine's own encoding.
_EXPORTS = {".csv": (to_csv, "utf-8-sig"), ".json": (to_json, "utf-8")}


def export(report: Report, path: Path) -> None:
    """Write the report in the form that the ending of `path` names. Raises `Failure`."""
    write, encoding = _EXPORTS[path.suffix.lower()]
    try:
        path.write_text(write(report), encoding, newline="")
    except OSError as error:
        raise Failure(printable(f"cannot write {path}: {error.strerror or error}")) from None


def export_all(report: Report, paths: Iterable[Path]) -> None:
    """Write each file that can be written, and then raise `Failure` for any that could not."""
    failures = []
    for path in paths:
        try:
            export(report, path)
        except Failure as failure:
            failures.append(failure.message)
    if failures:
        raise Failure("; ".join(failures))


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
        try:
            found = first_words(path)
        except OSError as error:
            self.fail(f"cannot read {str(path)!r}: {error.strerror}", param, ctx)
        if found and not found >= {"rank", "points", "wins"} and "standings" not in found:
            cause = "is there already, and is no table of results; choose another name"
            self.fail(f"{str(path)!r} {cause}", param, ctx)
        return path


#: The type of a flag that names a file for `export`. It refuses a bad one before any game.
RESULTS_FILE = _ResultsFile(dir_okay=False, readable=False, writable=True)


def _games(tally: Tally) -> int:
    return tally.wins + tally.draws + tally.losses


def _plain(points: float, digits: int = 6) -> float:
    return int(points) if points == int(points) else round(points, digits)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _estimate_cells(
    value: float | None, low: float | None, high: float | None, form: str
) -> list[object]:
    interval = "" if low is None or high is None else f"{low:{form}} to {high:{form}}"
    return ["" if value is None else f"{value:{form}}", interval]
