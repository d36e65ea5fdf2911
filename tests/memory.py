"""Real servers over memory streams, for tests in virtual time."""

from contextlib import asynccontextmanager
from random import Random

from trio_arena.hall.bots import inline
from trio_arena.hall.hall import open_hall
from trio_arena.hall.ids import Ids
from trio_arena.net.memory import MemoryListener
from trio_arena.net.supervisor import ConnectionSupervisor
from trio_arena.server.context import ServerContext
from trio_arena.server.settings import Settings


@asynccontextmanager
async def memory_context(journal=None, seed=0, **settings):
    """A context with seeded ids, and bots that think without a thread."""
    settings = Settings(**settings)
    ids = Ids(Random(seed))
    async with open_hall(settings.limits, journal=journal, ids=ids, think=inline) as hall:
        yield ServerContext(settings, hall, ConnectionSupervisor(settings.limits.connections))


def serve_in_memory(nursery, context, service, transport):
    listener = MemoryListener()
    nursery.start_soon(context.supervisor.serve, [listener], service, transport)
    return listener
