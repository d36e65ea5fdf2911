"""All that the servers in one process share."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Protocol

import attrs

from trio_arena.engine.bot import Think
from trio_arena.engine.options import GameMaker
from trio_arena.hall.bots import BotOpener
from trio_arena.hall.hall import Hall, open_hall
from trio_arena.net.connection import Connection
from trio_arena.net.limits import make_room_for
from trio_arena.net.stalls import report_stalls
from trio_arena.net.supervisor import ConnectionSupervisor
from trio_arena.net.tasks import background
from trio_arena.server.members import signed_in
from trio_arena.server.occupancy import Occupancy
from trio_arena.server.settings import Settings
from trio_arena.server.tuning import collect_after_closings
from trio_arena.store.database import StoreError
from trio_arena.store.members import MemberLookup, open_member_lookup
from trio_arena.store.store import Store, open_store
from trio_arena.text import BadText, check_player_name


class ContestBots(Protocol):
    """A contest, as visitors who would play its bots need it."""

    new_game: GameMaker

    def hire(self, name: str, copies: int, think: Think) -> tuple[str, BotOpener]:
        """The bot's name, and what must then start it `copies` times. Raises `NoSeat`."""


@attrs.frozen
class ServerContext:
    settings: Settings
    hall: Hall
    supervisor: ConnectionSupervisor
    store: Store | None = None
    members: MemberLookup | None = None
    #: The contests that this process runs, by id.
    contests: dict[str, ContestBots] = attrs.field(init=False, factory=dict)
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

    def admit_name(self, name: object, connection: Connection | None = None) -> str:
        """Return the name for a client who asks for `name`, or raise `BadText`.

        A member who is signed in gets their own. Nobody else may have it, or a look-alike.

        Every server asks this, after whatever its own wire format demands of a name.
        """
        checked, member = check_player_name(name), None
        if self.members is None:
            return checked
        if connection is not None and connection.credentials:
            with suppress(StoreError):  # they can still play as a visitor
                member = signed_in(self.members, connection.credentials)
        if self.members.owner_of(checked) not in (None, member):
            raise BadText("that name is too like a member's; sign in, or choose another")
        return checked if member is None else member.nickname


@asynccontextmanager
async def open_context(settings: Settings) -> AsyncIterator[ServerContext]:
    """Open the store and the hall for the length of the block. Raises `StoreError`."""
    async with AsyncExitStack() as stack:
        store = members = None
        if settings.data is not None:
            store = await stack.enter_async_context(open_store(settings.data))
            members = stack.enter_context(open_member_lookup(store))
        hall = await stack.enter_async_context(
            open_hall(settings.limits, journal=store, log=settings.log)
        )
        if store is not None:
            store.writer.games = hall.rooms
        supervisor = ConnectionSupervisor(make_room_for(settings.limits.connections))
        context = ServerContext(settings, hall, supervisor, store, members)
        nursery = await stack.enter_async_context(background())
        nursery.start_soon(report_stalls, context.postpone)
        if settings.collect_garbage:
            nursery.start_soon(collect_after_closings, supervisor)
        yield context
