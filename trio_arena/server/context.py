"""All that the servers in one process share."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import attrs

from trio_arena.hall.hall import Hall, open_hall
from trio_arena.net.limits import make_room_for
from trio_arena.net.stalls import report_stalls
from trio_arena.net.supervisor import ConnectionSupervisor
from trio_arena.net.tasks import background
from trio_arena.server.occupancy import Occupancy
from trio_arena.server.settings import Settings
from trio_arena.store.store import Store, open_store
from trio_arena.text import BadText, check_name, name_key

_BOT_MARK = "(bot)"


@attrs.frozen
class ServerContext:
    settings: Settings
    hall: Hall
    supervisor: ConnectionSupervisor
    store: Store | None = None
    #: For deadlines that are not a room's: each is called by `postpone`, with its seconds.
    on_stall: list[Callable[[float], None]] = attrs.field(init=False, factory=list)
    occupancy: Occupancy = attrs.field(init=False)

    @occupancy.default
    def _new_occupancy(self) -> Occupancy:
        return Occupancy(self.hall, self.settings.limits)

    def postpone(self, seconds: float) -> None:
        """Give every player back the time of a stall that trio's clock has counted."""
        for room in self.hall.rooms.values():
            room.clock.postpone(seconds)
        for postpone in self.on_stall:
            postpone(seconds)

    def admit_name(self, name: object) -> str:
        """Return `name` if a client may play under it here, or raise `BadText`.

        Every server asks this, after whatever its own wire format demands of a name.
        """
        if name_key(checked := check_name(name)).endswith(_BOT_MARK):
            raise BadText(f"only the server's own bots have a name that ends in {_BOT_MARK}")
        return checked


@asynccontextmanager
async def open_context(settings: Settings) -> AsyncIterator[ServerContext]:
    """Open the store and the hall for the length of the block. Raises `StoreError`."""
    async with AsyncExitStack() as stack:
        store = None
        if settings.data is not None:
            store = await stack.enter_async_context(open_store(settings.data))
        hall = await stack.enter_async_context(
            open_hall(settings.limits, journal=store, log=settings.log)
        )
        supervisor = ConnectionSupervisor(make_room_for(settings.limits.connections))
        context = ServerContext(settings, hall, supervisor, store)
        nursery = await stack.enter_async_context(background())
        nursery.start_soon(report_stalls, context.postpone)
        yield context
