"""What the API says of one entry of a contest: to anyone, and to its own members and the staff."""

import math
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import trio

from trio_arena.contest.contest_file import BASELINE
from trio_arena.contest.ladder_record import player_for, player_of
from trio_arena.contest.marks import published
from trio_arena.contest.overview import against
from trio_arena.contest.people import Roll
from trio_arena.contest.running import RunningContest
from trio_arena.leagues.entrants import Entrant
from trio_arena.store.ladders import RatingPoint
from trio_arena.store.members import Entry, Member, Members
from trio_arena.store.submissions import Submission
from trio_arena.text import canonical_name
from trio_arena.web.exchange import not_found

Document = dict[str, Any]


class Wanted(NamedTuple):
    """Which version's results a request is for, and the most points and opponents to give."""

    version: str | None
    points: int | None
    opponents: int | None


def contest_named(wanted: str, contests: Sequence[RunningContest]) -> RunningContest:
    """The contest with that id or name."""
    for running in contests:
        if wanted in (running.contest.id, running.contest.file.name):
            return running
    raise not_found("there is no such contest")


def describe_version(running: RunningContest, submission: Submission) -> Document:
    step = running.steps.get(submission.id) if submission.accepted is None else None
    return {
        "contest": submission.contest,
        "entry": submission.entry.nickname,
        "number": submission.number,
        "version": submission.version,
        "submitted": submission.submitted,
        "bytes": submission.size,
        "status": step or submission.state,
        "blocked": running.blocked.get(submission.id) if submission.accepted is None else None,
        "accepted": submission.accepted,
        "in_play": submission.in_play,
        "by_staff": submission.by_staff,
    }


async def rating_points(
    running: RunningContest, key: str, entrant: Entrant | None, most: int | None
) -> list[RatingPoint]:
    """Up to the `most` points, spread over time, and ending in the present rating."""
    points = await running.contest.results.ratings(key)
    estimate = running.ladder.estimates.get(player_for(entrant)) if entrant else None
    if entrant is not None and estimate is not None and not running.is_closed:
        points.append(RatingPoint(time.time(), entrant.version, *estimate))
    return points[:: -math.ceil(len(points) / most)][::-1] if most and points else points


async def describe_entry(
    running: RunningContest, name: str, asker: Member | None, wanted: Wanted
) -> Document:
    """The entry or baseline called `name`. The asker's own nickname stands for their team too."""
    contest, record = running.contest, running.ladder.record
    roll, name = await contest.submissions.roll(), canonical_name(name)
    own = next((entry for entry, members in roll.items() if asker in members), None)
    entry = next((each for each in roll if canonical_name(each.nickname) == name), None)
    if asker is not None and canonical_name(asker.nickname) == name:
        entry = own
    entrant = running.entrant_named(entry.nickname if entry else name)
    if entry is not None:
        key, name, versions = entry.key, entry.nickname, await contest.submissions.of(entry)
    elif entrant in contest.file.baselines:
        key, name, versions = entrant.key, entrant.name, []
    else:
        raise not_found("there is no such member")
    version = wanted.version or (entrant and entrant.version)
    is_present = entrant is not None and version == entrant.version
    player = player_for(entrant) if entrant and is_present else player_of(key, version or "")
    table, finals = await running.table(), await published(contest)
    place = finals and finals.standing_of(name)
    document = {
        "name": name,
        "baseline": entry is None,
        "version": entrant and entrant.version,
        "standing": next((s for s in table.standings if s.name == name), None) if table else None,
        "final": {"rank": place.rank, "of": finals.size} if finals and place else None,
        "ratings": await rating_points(running, key, entrant, wanted.points),
        "rated": _rated(running, key, versions),
        "opponents": await _opponents(running, player, roll, wanted.opponents),
        "versions": None,
    }
    if entry is not None and asker is not None and (entry == own or asker.staff):
        scores = await trio.to_thread.run_sync(record.scores, player)
        document |= await _private_facts(running, entry, versions)
        document |= {
            "own": entry == own,
            # A nickname may be another's name, so staff ask for an entry by a member's number.
            "for": None if entry == own else f"#{roll[entry][0].number}",
            "members": [each.name if asker.staff else each.nickname for each in roll[entry]],
            "baselines": against(contest.file.marks, scores) if version else [],
        }
    return document


async def _private_facts(
    running: RunningContest, entry: Entry, versions: Sequence[Submission]
) -> Document:
    contest, rule = running.contest, running.contest.file.marks
    usage, finals, mark = await contest.submissions.usage(entry), await published(contest), None
    if finals is not None and rule.points and not entry.staff:
        result = finals.result_of(entry, versions, usage.until)
        mark = {
            "mark": result.mark,
            "version": result.version and result.version.number,
            "pending": bool(result.pending),
            "baselines": against(rule, result.scores, final=True) if result.scores else [],
        }
    return {
        "versions": [describe_version(running, each) for each in reversed(versions)],
        "team": bool(entry.team),
        "open": await running.hand_ins.is_open_to(entry),
        "until": usage.until,
        "mark": mark,
    }


def _rated(running: RunningContest, key: str, versions: Sequence[Submission]) -> list[Document]:
    """Each version that has played, newest first, on the scale of the present fit."""
    ladder, rated = running.ladder, []
    for version in dict.fromkeys(each.version for each in reversed(versions)):
        if (estimate := ladder.estimates.get(player := player_of(key, version))) is not None:
            figures = dict(zip(("rating", "low", "high"), estimate, strict=True))
            games = ladder.record.field.board.games_of(player)
            rated.append({"version": version, **figures, "games": games})
    return rated


async def _opponents(
    running: RunningContest, player: str, roll: Roll, most: int | None
) -> list[Document]:
    """By name, also those who are `gone`. With more than the `most`, those that it has met most."""
    contest, lines = running.contest, list[Document]()
    names = {each.key: each.nickname for each in (await Members(contest.store).entries()).values()}
    present = {each.key for each in roll} | {each.key for each in contest.file.baselines}
    for key, tally in running.ladder.record.opponents(player).items():
        gone = {} if key in present else {"gone": True}
        lines.append(
            {"name": names.get(key, key.removeprefix(BASELINE)), **attrs.asdict(tally), **gone}
        )
    lines.sort(key=lambda each: (-each["wins"] - each["draws"] - each["losses"], each["name"]))
    return sorted(lines[:most], key=lambda each: each["name"])
