import signal
import sys
import time

import trio

from tests.check.subjects import PROGRAMS, check_all
from tests.leftovers import assert_all_end
from tests.processes import PATIENCE
from trio_arena.check.subject import Subject


def unruly(how, folder):
    return (sys.executable, "-S", str(PROGRAMS / "unruly.py"), "{port}", how, str(folder))


def pids(folder):
    return [int(file.name) for file in folder.iterdir() if file.name.isdigit()]


async def test_a_program_that_hangs_floods_or_forks_fails_and_is_ended(tmp_path):
    came = {
        "hangs": "nothing in",
        "forks": "nothing in",
        "floods-stdout": "nothing in",
        "floods-lines": "a flood of messages",
        "floods-bytes": "over 64 KiB",
    }
    subjects = {
        how: Subject(command=unruly(how, tmp_path), patience=0.5 if "nothing" in came[how] else 20)
        for how in came
    }
    subjects["deaf"] = Subject(command=unruly("never-listens", tmp_path), start_seconds=0.5)
    reports = await check_all("warfare", subjects, [1])
    for how, start in came.items():
        (case,) = reports[how].cases
        assert (case.verdict, case.finding.came[: len(start)]) == ("fail", start)
        assert len(case.transcript) < 70
    assert "Expected a server on port" in reports["deaf"].not_started
    assert len(pids(tmp_path)) >= len(came) + 2
    await trio.to_thread.run_sync(assert_all_end, pids(tmp_path))


def test_ctrl_c_ends_the_program_and_its_children(processes, tmp_path):
    checker = processes.start(
        "trio_arena", "check", "warfare", "--patience", 60, "--", *unruly("forks", tmp_path)
    )
    deadline = time.monotonic() + PATIENCE
    while len(pids(tmp_path)) < 3:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert checker.stop(signal.SIGINT) == 130
    assert_all_end(pids(tmp_path))
