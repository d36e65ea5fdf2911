"""The accept loop: a task for each connection, and an error boundary around each task."""

import logging
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Protocol

import trio

from trio_arena.failures import report_failure
from trio_arena.net.addresses import address_key
from trio_arena.net.connection import Closed, Connection, Ending
from trio_arena.net.limits import Limits
from trio_arena.net.stream import DirectStream

logger = logging.getLogger(__name__)

# This many connections past a limit are told that the server is full. Others are just closed.
_POLITE_REFUSALS = 32
_ACCEPT_PAUSE_SECONDS = 0.1
_WARN_EVERY_SECONDS = 60

Attend = Callable[[Connection], Awaitable[None]]
#: Makes a connection of a stream, with a handshake if it has one, and has it attended to.
Transport = Callable[[DirectStream, Limits, Attend], Awaitable[None]]


class Service(Protocol):
    """One protocol's server, apart from how its messages travel."""

    name: str
    limits: Limits

    async def talk(self, connection: Connection) -> None:
        """Serve one client, who is closed when this returns or raises `Closed`.

        It starts under the deadline for saying hello, which `connection.expire_in` replaces. It
        is cancelled when the connection is closed or the server stops.
        """

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        """Return the last messages for a client that is being closed."""


class ConnectionSupervisor:
    """Supervises the connections of all the services in one process."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        #: Open connections, by service.
        self.connections = Counter[str]()
        #: Closed connections, by service and cause.
        self.endings = Counter[tuple[str, Ending]]()
        #: Open connections, by `address_key`.
        self.addresses = Counter[str]()
        self._next_warning = -math.inf

    async def serve(
        self, listeners: Sequence[trio.abc.Listener[Any]], service: Service, transport: Transport
    ) -> None:
        """Accept clients until cancelled. Then close the listeners and say goodbye to each."""
        async with trio.open_nursery() as nursery:
            run = partial(self._run, nursery, service, transport)
            for listener in listeners:
                nursery.start_soon(self._accept, listener, nursery, run)

    async def supervise(self, service: Service, transport: Transport, stream: DirectStream) -> None:
        """Count, run and contain one client, whose connection `transport` makes of `stream`."""
        admitted = self.connections.total() < self.capacity
        self.connections[service.name] += 1
        try:
            await transport(
                stream, service.limits, partial(self._attend, service, stream, admitted)
            )
        except Exception as error:
            # Faults in the service are caught further in, so this is a peer's broken transport.
            logger.debug("%s: a connection broke: %r", service.name, error)
            self.endings[service.name, Ending.GONE] += 1
        finally:
            self.connections[service.name] -= 1

    async def _accept(
        self,
        listener: trio.abc.Listener[Any],
        nursery: trio.Nursery,
        run: Callable[[trio.abc.Stream], Awaitable[None]],
    ) -> None:
        async with listener:
            while True:
                try:
                    stream = await listener.accept()
                except OSError as error:
                    self._warn(f"cannot accept connections for now: {error.strerror}")
                    await trio.sleep(_ACCEPT_PAUSE_SECONDS)
                    continue
                if self.connections.total() < self.capacity + _POLITE_REFUSALS:
                    nursery.start_soon(run, stream)
                else:
                    await trio.aclose_forcefully(stream)

    async def _run(
        self, nursery: trio.Nursery, service: Service, transport: Transport, raw: trio.abc.Stream
    ) -> None:
        limits = service.limits
        stream = DirectStream(raw, nursery, limits.backlog_bytes, limits.bytes_per_second)
        key = address_key(stream.host)
        try:
            if self._count(key, 1) <= limits.connections_per_address + _POLITE_REFUSALS:
                await self.supervise(service, transport, stream)
            else:
                stream.abandon()
        finally:
            self._count(key, -1)
            await stream.aclose(limits.flush_seconds)

    async def _attend(
        self, service: Service, stream: DirectStream, admitted: bool, connection: Connection
    ) -> None:
        ending = Ending.STOPPING  # unless we get to learn otherwise, we were cancelled
        key, most = connection.address_key, service.limits.connections_per_address
        # A proxy's client is known only now. Any other has been counted since it was accepted.
        proxied = int(key != address_key(stream.host))
        try:
            if self._count(key, proxied) > most:
                self._warn(f"refusing {key}: it has {most} connections (connections-per-address)")
                ending = Ending.FULL
            elif not admitted:
                self._warn(f"refusing connections: all {self.capacity} are in use")
                ending = Ending.FULL
            else:
                connection.expire_in(service.limits.hello_seconds)
                with connection.scope:
                    await service.talk(connection)
                ending = Ending.IDLE if connection.scope.cancelled_caught else Ending.DONE
        except Closed:
            ending = Ending.GONE
        except Exception as error:
            report_failure(logger, f"{service.name}: the connection of {connection.peer}", error)
            ending = Ending.FAILED
        finally:
            self._count(key, -proxied)
            ending = connection.ending or ending
            connection.close(ending)
            connection.finish(service.farewell(ending))
            self.endings[service.name, ending] += 1

    def _count(self, key: str | None, change: int) -> int:
        """Change an address's count of connections, and return it."""
        if key is None:
            return 0
        count = self.addresses[key] = self.addresses[key] + change
        if not count:
            del self.addresses[key]
        return count

    def _warn(self, message: str) -> None:
        if trio.current_time() >= self._next_warning:
            self._next_warning = trio.current_time() + _WARN_EVERY_SECONDS
            logger.warning("%s", message)
