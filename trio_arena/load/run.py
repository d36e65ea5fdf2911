"""One run: seat every table, play for a time, and sum up."""

import gc
from collections.abc import Awaitable, Callable
from random import Random

import attrs
import trio

from trio_arena.engine.game import RuleError
from trio_arena.load.meter import Meter, Summary, WrongReply
from trio_arena.net.addresses import NetError
from trio_arena.net.connection import Closed
from trio_arena.net.tasks import background, leaves

_SEATED_AT_ONCE = 50
_PAUSE_AFTER_ERROR_SECONDS = 0.5


@attrs.frozen
class LoadGroup:
    """What a protocol's driver is given. It plays on and on, and raises at the first fault."""

    #: Opens a stream to the server.
    dial: Callable[[], Awaitable[trio.abc.Stream]]
    host: str
    meter: Meter
    rng: Random
    #: How many players sit here.
    players: int
    #: To be called once the players are connected.
    seated: Callable[[], None]


Driver = Callable[[LoadGroup], Awaitable[None]]


async def generate(
    driver: Driver,
    dial: Callable[[], Awaitable[trio.abc.Stream]],
    host: str,
    *,
    tables: int,
    players: int,
    seconds: float,
    rate: float | None,
    rng: Random,
) -> Summary:
    """Raises `NetError` if the server cannot be reached at all."""
    await (await dial()).aclose()
    meter, doors = Meter(tables, rate), trio.Semaphore(_SEATED_AT_ONCE)

    async def keep_playing(seed: int, ready: trio.Event) -> None:
        def seated() -> None:
            if not ready.is_set():
                ready.set()
                doors.release()

        table = LoadGroup(dial, host, meter, Random(seed), players, seated)
        while True:
            meter.errors[await _first_fault(driver, table)] += 1
            seated()
            await trio.sleep(_PAUSE_AFTER_ERROR_SECONDS)
            await meter.rest_if_over()

    async with background() as nursery:
        readiness = [trio.Event() for _ in range(tables)]
        for ready in readiness:
            await doors.acquire()
            nursery.start_soon(keep_playing, rng.getrandbits(64), ready)
        for ready in readiness:
            await ready.wait()
        gc.freeze()  # or our own pauses to scan the tables would count as the server's latency
        try:
            await meter.run(seconds)
        finally:
            gc.unfreeze()
        return meter.summary()
    raise AssertionError("nothing cancels that nursery")


async def _first_fault(driver: Driver, table: LoadGroup) -> str:
    cause = "the driver stopped"
    try:
        await driver(table)
    except* trio.TooSlowError:
        cause = "no reply in time"
    except* (Closed, trio.BrokenResourceError):
        cause = "the server closed a connection"
    except* (WrongReply, NetError, RuleError, ValueError) as faults:
        cause = str(leaves(faults)[0])[:200]
    return cause
