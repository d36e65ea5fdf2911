"""The two stages of a contest's finals, and who sits with whom in each.

In the marks, each entry plays the marked baselines. In the round robin, all play all. Each is a
league of its own, and is published by itself, so the marks need not wait for the longer one.
"""

from collections.abc import Collection, Sequence

import attrs

from trio_arena.contest.contest import Contest
from trio_arena.contest.contest_file import BASELINE
from trio_arena.leagues.entrants import Entrant
from trio_arena.leagues.settings import digest
from trio_arena.ranking.seating import balanced_tables
from trio_arena.store.contest_states import LeagueHead
from trio_arena.store.submissions import Submission


@attrs.frozen
class Stage:
    #: What its league is stored under.
    key: str
    title: str
    games_per_table: int
    seats: int
    gives_marks: bool

    @property
    def name(self) -> str:
        return "the marks" if self.gives_marks else "the round robin"

    def field_of(self, contest: Contest, finalists: Sequence[Submission]) -> list[Entrant]:
        """These versions, which cannot play until they are unpacked, and its baselines."""
        baselines = contest.file.marked_baselines if self.gives_marks else contest.file.baselines
        return [*map(contest.entrant_for, finalists), *baselines]

    def tables(self, keys: Collection[str], seed: int) -> list[tuple[str, ...]]:
        """The keys of those at each table, in their seats for its first game."""
        if self.gives_marks:
            baselines = [key for key in keys if key.startswith(BASELINE)]
            entries = [key for key in keys if key not in baselines]
            return [(key, *[other] * (self.seats - 1)) for key in entries for other in baselines]
        drawn = sorted(keys, key=lambda key: digest(seed, key))
        return balanced_tables(drawn, self.seats) if len(drawn) > 1 else []


def stages_of(contest: Contest) -> list[Stage]:
    """Those that its file asks for, in the order of play. The last gives the final places."""
    file, state = contest.file, contest.state
    seats, games = file.settings.new_game().seats or 2, file.limits.games_per_pairing
    marks = Stage(state.marks_key, f"{file.title}: marks", file.marks.games, seats, True)
    round_robin = Stage(state.finals_key, f"{file.title}: finals", games, seats, False)
    return [*([marks] if file.marks.points else []), *([round_robin] if file.round_robin else [])]


async def latest_stage(contest: Contest) -> LeagueHead | None:
    """The last of its stages that has begun. It is `finished` if the finals are over."""
    state, file = contest.state, contest.file
    last = await state.stage(state.finals_key if file.round_robin else state.marks_key)
    if last is None and file.marks.points and (marks := await state.stage(state.marks_key)):
        return marks._replace(finished=False)
    return last
