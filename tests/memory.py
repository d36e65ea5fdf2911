"""Real servers over memory streams, for tests in virtual time."""

from contextlib import asynccontextmanager
from random import Random

from trio_arena.console.hosting import Settings, Venue
from trio_arena.hall.bots import inline
from trio_arena.hall.hall import open_hall
from trio_arena.hall.ids import Ids
from trio_arena.net.memory import MemoryListener
from trio_arena.net.switchboard import Switchboard


@asynccontextmanager
async def memory_venue(journal=None, seed=0, **settings):
    """A venue with seeded ids, and bots that think without a thread."""
    settings = Settings(**settings)
    ids = Ids(Random(seed))
    async with open_hall(settings.limits, journal=journal, ids=ids, think=inline) as hall:
        yield Venue(settings, hall, Switchboard(settings.limits.connections))


def serve_in_memory(nursery, venue, service, transport):
    listener = MemoryListener()
    nursery.start_soon(venue.switchboard.serve, [listener], service, transport)
    return listener
