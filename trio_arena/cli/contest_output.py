"""What `trio-arena contest` prints: how the class is doing, and the marks."""

from collections import Counter
from collections.abc import Mapping, Sequence

import click
import msgspec

from trio_arena.cli.member_output import named, some
from trio_arena.contest.contest import Contest
from trio_arena.contest.gradebook import Copy
from trio_arena.contest.ladder_record import load_record
from trio_arena.contest.marks import MarkSheet, by_entry
from trio_arena.contest.overview import EntryFacts, overview, state_of
from trio_arena.contest.people import Roll, find_entry
from trio_arena.contest.stages import latest_stage
from trio_arena.ranking.baselines import TOO_CLOSE
from trio_arena.ranking.report import Report
from trio_arena.store.submissions import Submission
from trio_arena.terminal import reports
from trio_arena.terminal.printing import local_time, print_json, say, text_table
from trio_arena.text import printable


async def show_contest(contest: Contest, member: str | None, *, as_json: bool) -> None:
    """The tables and every entry's facts, or the versions of one `member`."""
    roll, versions = await contest.submissions.roll(), by_entry(await contest.submissions.all())
    if member is not None:
        entry = find_entry(roll, member)
        roll = {entry: roll[entry]}
        if not as_json:
            own = versions[entry.number]
            rows = [(v.number, local_time(v.submitted), state_of(v), v.version) for v in own]
            return click.echo(text_table(("Version", "Handed in", "State", "Hash"), rows))
    ladder, stage = await contest.store.load_contest(contest.id), await latest_stage(contest)
    finals = await contest.store.load_contest(stage.id) if stage else None
    shown = {each.nickname for each in roll}
    facts = [e for e in await overview(contest, await load_record(contest)) if e.nickname in shown]
    assert ladder is not None
    if as_json:
        about = {"id": contest.id, "title": ladder.title, "closed": ladder.finished}
        tables = {"ladder": ladder.report, "finals": finals and finals.report}
        return print_json(
            {**about, **tables, "members": _by_name(roll, versions), "entries": facts}
        )
    for stored in filter(None, (ladder, finals)):
        if stored.report and stored.report["standings"]:
            click.echo(printable(f"{stored.title} ({stored.kind} {stored.id})") + "\n")
            click.echo(reports.standings_table(msgspec.convert(stored.report, Report)) + "\n")
    return click.echo(_overview_table(facts, contest.file.marks.points))


def marks_table(sheet: MarkSheet) -> str:
    rows = list(sheet.rows.values())
    hidden = ("email", "submitted", "nickname", "hash")
    used = [n for n in (rows[0] if rows else ()) if any(row[n] not in ("", None) for row in rows)]
    keys = [name for name in used if name not in hidden]
    heads = [name[0].upper() + name[1:] for name in keys]
    cells = [["" if row[name] is None else row[name] for name in keys] for row in rows]
    return text_table(heads, cells, left=("Name", "Id", "Team", "Note"))


def tell_pending(sheet: MarkSheet) -> None:
    if pending := [member for member, result in sheet.results.items() if result.pending]:
        cure = "Their notes say why. The next `contest close` plays what is missing"
        say(printable(f"No final mark yet: {named(pending)}. {cure}."))


def tell_copy(copy: Copy) -> None:
    say(printable(f"Wrote {copy.path}, with {copy.marked} marks in the column {copy.heading!r}."))
    if copy.replaced:
        say(f"{copy.replaced} of them replaced what the gradebook had there.")
    if copy.unknown:
        say(printable(f"Rows that are not known to be a student's: {some(copy.unknown)}."))
    if copy.absent:
        say(printable(f"Students for whom it has no row: {named(copy.absent)}."))


def _by_name(roll: Roll, versions: Mapping[int, Sequence[Submission]]) -> dict[str, object]:
    """Each member's versions. Namesakes have their numbers too."""
    uses = Counter(member.name for members in roll.values() for member in members)
    shown = ("number", "version", "submitted", "accepted", "in_play")
    return {
        member.name if uses[member.name] == 1 else f"{member.name} #{member.number}": [
            {name: getattr(each, name) for name in shown} for each in versions[entry.number]
        ]
        for entry, members in roll.items()
        for member in members
    }


def _overview_table(facts: Sequence[EntryFacts], marked: Mapping[str, float]) -> str:
    heads = ["Name", "Nickname", "Versions", "In play", "Last handed in", "Last one", "Forfeits"]
    heads += [*(f"vs {name}" for name in marked), *(["Mark"] if marked else []), "Note"]
    table = text_table(
        heads, [_summary(each, marked) for each in facts], ("Name", "Nickname", "Note")
    )
    if any(line.verdict == TOO_CLOSE for each in facts for line in each.baselines):
        table += "\nA score with ? is too close to tell."
    return table


def _summary(entry: EntryFacts, marked: Mapping[str, float]) -> list[object]:
    scores = {
        each.name: f"{each.score:.2f}{'?' if each.verdict == TOO_CLOSE else ''}"
        for each in entry.baselines
        if each.score is not None
    }
    names = [each.name for each in entry.members]
    notes = [
        *(["staff"] if entry.staff else []),
        *([f"extension until {local_time(entry.until)}"] if entry.until else []),
        *(names if names != [entry.name] else []),
    ]
    mark = "" if entry.mark is None else f"{entry.mark}{'' if entry.final else ' so far'}"
    return [
        entry.name,
        entry.nickname,
        entry.versions,
        entry.in_play or "none",
        local_time(entry.submitted) if entry.submitted else "",
        entry.last or "",
        f"{entry.forfeits} of {entry.games}" if entry.games else "",
        *(scores.get(name, "") for name in marked),
        *([mark] if marked else []),
        "; ".join(notes),
    ]
