"""How a class is doing, as the staff's page and `contest show` both tell it."""

from collections.abc import Mapping, Sequence

import msgspec
import trio

from trio_arena.contest.contest import Contest
from trio_arena.contest.contest_file import Marks
from trio_arena.contest.ladder_record import LadderRecord, player_of
from trio_arena.contest.marks import by_entry, published
from trio_arena.contest.people import owner_of
from trio_arena.ranking.baselines import BEATEN, NOT_BEATEN, Score
from trio_arena.store.members import Entry, Member
from trio_arena.store.submissions import Submission

_DIGITS = 4


class Against(msgspec.Struct, omit_defaults=True):
    """A version's result against one marked baseline. With no games it has no score."""

    name: str
    points: float
    games: int
    #: One of the three in `ranking.baselines`. The finals decide, so there it is never too close.
    verdict: str | None = None
    score: float | None = None
    low: float | None = None
    high: float | None = None


class Person(msgspec.Struct, omit_defaults=True):
    name: str
    id: str = ""
    email: str = ""


class EntryFacts(msgspec.Struct, kw_only=True):
    #: The team's name, or the one member's.
    name: str
    nickname: str
    members: list[Person]
    staff: bool
    versions: int
    #: The number of the version in play, and its hash.
    in_play: int | None
    version: str | None
    #: The state of the last version, and its time.
    last: str | None
    submitted: float | None
    #: The end of its extension.
    until: float | None
    #: Those of the version in play, on the ladder.
    games: int
    forfeits: int
    baselines: list[Against]
    #: By the finals if it is `final`, and until then by the ladder.
    mark: float | None
    final: bool


def against(rule: Marks, scores: Mapping[str, Score], *, final: bool = False) -> list[Against]:
    """A line for each marked baseline."""
    lines = []
    for name, points in rule.points.items():
        if (found := scores.get(name)) is None:
            lines.append(Against(name, points, 0))
            continue
        decided = BEATEN if rule.passing.is_met(found) else NOT_BEATEN
        verdict = decided if final else rule.passing.outlook(found)
        figures = (each and round(each, _DIGITS) for each in (found.score, found.low, found.high))
        lines.append(Against(name, points, found.games, verdict, *figures))
    return lines


def state_of(submission: Submission) -> str:
    return "in play" if submission.in_play else submission.state


async def overview(contest: Contest, record: LadderRecord) -> list[EntryFacts]:
    """The facts of every entry, also those that have handed in nothing."""
    submissions, rule, board = contest.submissions, contest.file.marks, record.field.board
    roll, until = await submissions.roll(), await submissions.extensions()
    versions, finals = by_entry(await submissions.all()), await published(contest)

    def facts(entry: Entry, members: Sequence[Member]) -> EntryFacts:
        own, extension = versions[entry.number], until.get(entry.number)
        in_play = next((each for each in own if each.in_play), None)
        player = player_of(entry.key, in_play.version if in_play else "")
        result = finals.result_of(entry, own, extension) if finals and not entry.staff else None
        if is_final := result is not None and not result.pending:
            assert result is not None
            scores, mark = result.scores, result.mark
        else:
            scores = record.scores(player)
            mark = rule.mark_for(scores) if scores and not entry.staff else None
        return EntryFacts(
            name=owner_of(entry, roll),
            nickname=entry.nickname,
            members=[Person(each.name, each.id, each.email) for each in members],
            staff=entry.staff,
            versions=len(own),
            in_play=in_play.number if in_play else None,
            version=in_play.version if in_play else None,
            last=state_of(own[-1]) if own else None,
            submitted=own[-1].submitted if own else None,
            until=extension,
            games=board.games_of(player),
            forfeits=board.forfeits[player],
            baselines=against(rule, scores, final=is_final) if scores else [],
            mark=mark,
            final=is_final,
        )

    return await trio.to_thread.run_sync(lambda: [facts(*each) for each in roll.items()])
