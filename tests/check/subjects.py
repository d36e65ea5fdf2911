"""Running the checker against the small programs in `programs/`."""

import sys
from contextlib import asynccontextmanager
from pathlib import Path

import trio

from trio_arena.check.launch import scratch_folder
from trio_arena.check.runner import check
from trio_arena.check.subject import Subject
from trio_arena.check.suites import SUITES
from trio_arena.programs.process import open_program

PROGRAMS = Path(__file__).parent / "programs"


def command(protocol, *switches):
    # Without site-packages it starts sooner, and can use nothing of ours.
    start = [sys.executable, "-S", str(PROGRAMS / f"{protocol}.py")]
    return (*start, *switches) if protocol == "p2p" else (*start, "{port}", *switches)


def subject(protocol, switches="", **settings):
    return Subject(command=command(protocol, *switches.split()), **settings)


@asynccontextmanager
async def our_own(protocol):
    """The subject for `python -m trio_arena.PROTOCOL`, with its imports done once."""
    with scratch_folder() as folder:
        forked = (str(PROGRAMS / "forked.py"), str(folder / "socket"))
        server = (sys.executable, *forked, "--serve", f"trio_arena.{protocol}")
        async with open_program(server) as program:
            assert await program.process.stdout.receive_some(), program.log.tail()
            port = () if protocol == "p2p" else ("--port", "{port}")
            yield Subject(command=(sys.executable, "-S", *forked, *port))


async def check_all(protocol, subjects, cases=(), jobs=12):
    """Check each of a dict of subjects, side by side. `cases` may be a dict with the same keys."""
    suite, limiter, reports = SUITES[protocol], trio.CapacityLimiter(jobs), {}

    async def one(name):
        wanted = cases.get(name, ()) if isinstance(cases, dict) else cases
        selected = suite.select([str(number) for number in wanted])
        reports[name] = await check(suite, subjects[name], name=name, cases=selected, jobs=limiter)

    async with trio.open_nursery() as nursery:
        for name in subjects:
            nursery.start_soon(one, name)
    return reports


async def check_one(protocol, subject, cases=()):
    return (await check_all(protocol, {"it": subject}, cases, jobs=8))["it"]


def numbers(report, *verdicts):
    assert not report.not_started, report.not_started
    return [int(case.id[-2:]) for case in report.cases if case.verdict in verdicts]


def unpassed(report):
    assert not report.not_started, report.not_started
    return [f"{c.verdict} {c.id}: {c.detail}" for c in report.cases if c.verdict != "pass"]
