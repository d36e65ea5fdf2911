"""`trio-arena` with a clock that a test can set, and perhaps with a bug or a quirk.

python -m tests.contest.faulty_host CLOCK_FILE BUG ARGUMENTS...
"""

import sys
import time
from pathlib import Path

from trio_arena.cli import main
from trio_arena.contest import running
from trio_arena.contest.hand_in import HandIns
from trio_arena.store.members import Entry
from trio_arena.store.submissions import Submission


def acknowledges_what_it_did_not_store():
    take = HandIns.take

    async def careless(self, member, *upload):
        try:
            return await take(self, member, *upload)
        except Exception:
            return Submission(Entry(0, ""), 999, "", 999, "lost", 0, 0, None, False)

    HandIns.take = careless


def blames_the_student_for_a_failed_trial():
    try_version = running.try_version

    async def careless(contest, submission, *more):
        try:
            await try_version(contest, submission, *more)
        except Exception as error:
            await contest.submissions.decide(submission, str(error), accepted=False)

    running.try_version = careless


def has_a_short_ladder():
    from trio_arena.ranking.field import Field

    Field("").estimates()  # which sets numpy up
    from trio_arena.ranking import ladder

    ladder.PAIR_GAMES = 2


if __name__ == "__main__":
    clock_file, bug, *arguments = sys.argv[1:]
    real_time = time.time
    time.time = lambda: real_time() + float(Path(clock_file).read_text())
    if bug:
        globals()[bug]()
    main(arguments)
