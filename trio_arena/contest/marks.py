"""Marks, as they follow from the published finals and from the points in the contest's file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from time import time

import attrs

from trio_arena.contest.contest import Contest
from trio_arena.contest.contest_file import Marks
from trio_arena.contest.people import Roll, label_of
from trio_arena.leagues.settings import BadSettings
from trio_arena.ranking.baselines import TOO_CLOSE, Score
from trio_arena.ranking.report import Standing
from trio_arena.store.contest_states import StoredStage
from trio_arena.store.members import Entry, Member
from trio_arena.store.submissions import Submission

_MOST_NAMED = 3
_DIGITS = 4
#: Headings that a file of marks has, and no other file.
OWN_HEADINGS = frozenset({"mark", "submitted", "hash"})


@attrs.frozen(kw_only=True)
class Result:
    """What the finals say of one entry."""

    #: None if there are no points to give, or if a fault of the host's left it without a result.
    mark: float | None
    #: The version that played.
    version: Submission | None = None
    scores: Mapping[str, Score] = attrs.Factory(dict)
    standing: Standing | None = None
    #: Why the mark is missing or may yet change. It is empty if the mark is final.
    pending: str = ""


class Published:
    """The stages of a contest's finals that are published. Made by `published`."""

    def __init__(self, rule: Marks, marks: StoredStage | None, places: StoredStage | None) -> None:
        self._rule, self._marks = rule, marks
        first = marks or places
        assert first is not None
        self._finalists = first.setup.finalists
        self._dropped = {each.name: each.reason for each in first.report.dropped}
        self._standings = {s.name: s for s in places.report.standings} if places else {}
        #: How many have a place, with the baselines. It is 0 until the places are published.
        self.size = len(self._standings)

    def standing_of(self, name: str) -> Standing | None:
        return self._standings.get(name)

    def result_of(self, entry: Entry, own: Sequence[Submission], until: float | None) -> Result:
        """`own` are the entry's versions, and `until` is the end of its extension."""
        finalist, nothing = self._finalists.get(entry.key), 0 if self._marks else None
        played = [each for each in own if finalist and each.version == finalist.version]
        version = max(played, key=lambda each: (each.in_play, each.id), default=None)
        pending = _unplayed(own, version)
        if entry.nickname in self._dropped:
            cause = f"left out of the finals, so it has no result: {self._dropped[entry.nickname]}"
            return Result(mark=None, version=version, pending=pending or cause)
        if finalist is None:
            waits = "its extension has not ended" if until is not None and until > time() else ""
            return Result(mark=None if pending else nothing, pending=pending or waits)
        scores = self._marks.setup.scores.get(entry.key, {}) if self._marks else {}
        if missing := [name for name in self._rule.points if name not in scores]:
            pending = f"it has yet to play {' and '.join(missing)} in the finals"
        return Result(
            mark=self._rule.mark_for(scores) if self._marks and not missing else None,
            version=version,
            scores={name: scores[name] for name in self._rule.points if name in scores},
            standing=self._standings.get(entry.nickname),
            pending=pending,
        )


async def published(contest: Contest) -> Published | None:
    """None until a stage that the contest's file asks for is published."""
    state, file = contest.state, contest.file
    marks = await state.published(state.marks_key) if file.marks.points else None
    places = await state.published(state.finals_key) if file.round_robin else marks
    return Published(file.marks, marks, places) if marks or places else None


@attrs.frozen
class MarkSheet:
    #: For each student, with the same keys in each.
    rows: dict[Member, dict[str, object]]
    results: dict[Member, Result]


async def mark_sheet(contest: Contest) -> MarkSheet:
    """Every student's row. It plays nothing. Raises `BadSettings` before the finals."""
    rule, submissions = contest.file.marks, contest.submissions
    finals, state = await published(contest), contest.state
    if finals is None or (rule.points and await state.published(state.marks_key) is None):
        raise BadSettings(
            "marks come from the finals, so run `trio-arena contest close` first. "
            "`contest show` has the marks so far"
        )
    roll = {entry: own for entry, own in (await submissions.roll()).items() if not entry.staff}
    versions, until = by_entry(await submissions.all()), await submissions.extensions()
    results = {e: finals.result_of(e, versions[e.number], until.get(e.number)) for e in roll}
    alike = defaultdict[str, list[Entry]](list)
    for entry, result in results.items():
        alike[result.version.version if result.version else entry.key].append(entry)
    sheet = MarkSheet({}, {})
    for same_files in alike.values():
        for entry in same_files:
            result, extension = results[entry], until.get(entry.number)
            notes = [
                *_notes_on_hand_in(result, versions[entry.number], extension),
                *_notes_on_games(result, rule),
                *_note_on_copies([each for each in same_files if each != entry], roll),
            ]
            for member in roll[entry]:
                sheet.rows[member] = _row(member, entry, result, rule, "; ".join(notes))
                sheet.results[member] = result
    in_order = dict(sorted(sheet.rows.items(), key=lambda each: each[0].number))
    return attrs.evolve(sheet, rows=in_order)


def by_entry(submissions: Sequence[Submission]) -> defaultdict[int, list[Submission]]:
    """The versions of each entry, by its number."""
    versions = defaultdict[int, list[Submission]](list)
    for each in submissions:
        versions[each.entry.number].append(each)
    return versions


def iso_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


def _unplayed(own: Sequence[Submission], played: Submission | None) -> str:
    """A note if the newest version that is in play or awaits its trial is not the one `played`."""
    in_play = next((each for each in own if each.in_play), None)
    waiting = [v for v in own if v.accepted is None and (in_play is None or v.id > in_play.id)]
    newest = waiting[-1] if waiting else in_play
    return "" if newest in (None, played) else f"version {newest.number} has yet to play the finals"


def _row(member: Member, entry: Entry, result: Result, rule: Marks, note: str) -> dict[str, object]:
    version, scores = result.version, {name: each.score for name, each in result.scores.items()}
    return {
        "name": member.name,
        "id": member.id,
        "email": member.email,
        "team": entry.team,
        "mark": result.mark,
        "version": version and version.number,
        "submitted": version and iso_time(version.submitted),
        **{f"vs {n}": round(scores[n], _DIGITS) if n in scores else None for n in rule.points},
        "rank": result.standing and result.standing.rank,
        "note": note,
        "nickname": entry.nickname,
        "hash": version and version.version,
    }


def _notes_on_hand_in(
    result: Result, own: Sequence[Submission], until: float | None
) -> Iterator[str]:
    if result.pending:
        yield result.pending
    if not own:
        yield "handed in nothing"
    elif all(each.accepted is False for each in own):
        yield "no version was accepted"
    if until is not None:
        yield f"extension until {iso_time(until)}"
    if result.version is not None and result.version.by_staff:
        yield "handed in by staff"


def _notes_on_games(result: Result, rule: Marks) -> Iterator[str]:
    for name, score in result.scores.items():
        if rule.passing.outlook(score) == TOO_CLOSE:
            ends = (
                f"{score.low:.3g} to {score.high:.3g}" if score.low is not None else "no interval"
            )
            yield f"too close to call against {name} ({ends})"
        if score.forfeits:
            yield f"forfeited {score.forfeits} of {score.games} games against {name}"
        if score.baseline_forfeits:
            yield f"{name} forfeited {score.baseline_forfeits} of their {score.games} games"
    told = sum(each.forfeits for each in result.scores.values())
    if result.standing is not None and result.standing.forfeits and not told:
        yield f"forfeited {result.standing.forfeits} games of the round robin"


def _note_on_copies(others: Sequence[Entry], roll: Roll) -> Iterator[str]:
    if others:
        more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
        # With the id, so that a namesake is not suspected.
        names = " and ".join(each.team or label_of(roll[each][0]) for each in others[:_MOST_NAMED])
        yield f"same files as {names}{more}"
