"""From a seed to a run. This is the only place that touches trio's private scheduler."""

import logging
from contextlib import contextmanager
from random import Random
from traceback import format_exception

import trio
import trio.testing
from trio._core import _run as scheduler

from tests.simulation.duel import duel
from tests.simulation.journal import REFUSAL
from tests.simulation.trace import Trace
from tests.simulation.world import CASTS, World

SYSTEMS = (*CASTS, "p2p")
# What a server is right to log as an error when the simulation breaks its storage.
_STORAGE_ERRORS = (REFUSAL, "could not be stored in time")


@contextmanager
def _seeded_scheduler(seed):
    """trio shuffles the tasks that are ready. Its Hypothesis plugin seeds that in this way too."""
    before = scheduler._ALLOW_DETERMINISTIC_SCHEDULING, scheduler._r.getstate()
    scheduler._ALLOW_DETERMINISTIC_SCHEDULING = True
    scheduler._r.seed(seed)
    try:
        yield
    finally:
        scheduler._ALLOW_DETERMINISTIC_SCHEDULING = before[0]
        scheduler._r.setstate(before[1])


@contextmanager
def _errors_as_breaches(trace):
    """An error boundary keeps a bug from harming others, but what it catches is still a bug."""

    def emit(record):
        message = record.getMessage()
        if record.levelno >= logging.ERROR and not any(e in message for e in _STORAGE_ERRORS):
            trace.require(False, f"the server logs an error: {message}")

    handler, logger = logging.Handler(), logging.getLogger("trio_arena")
    handler.emit = emit
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


async def _play(seed, trace):
    dice, system = Random(seed), SYSTEMS[seed % len(SYSTEMS)]
    if system == "p2p":
        await duel(dice, trace)
        return
    # Now and then a second server shares the hall, the journal and the limits.
    others = [other for other in CASTS if other != system and dice.random() < 0.04]
    await World([system, *others], dice, trace).run()


def simulate(seed):
    """Run one seed, and return its trace."""
    trace = Trace()
    with _seeded_scheduler(seed), _errors_as_breaches(trace):
        try:
            trio.run(_play, seed, trace, clock=trio.testing.MockClock(autojump_threshold=0))
        except Exception as error:
            trace.breaches.append("the run crashes:\n" + "".join(format_exception(error)))
    return trace


def complaint(seed, trace):
    breaches = "".join(f"  {breach}\n" for breach in trace.breaches[:5])
    return f"seed {seed} fails:\n{breaches}Repeat it with: python -m tests.simulation --seed {seed}"
