"""A Warfare server in memory, and clients that show each line it sends."""

from contextlib import asynccontextmanager

import trio
import trio.testing

from tests.memory import memory_context, serve_in_memory
from trio_arena.net.framing import Lines
from trio_arena.net.limits import Limits
from trio_arena.net.tasks import background
from trio_arena.net.tcp import over_tcp
from trio_arena.warfare.server import WarfareServer

HEADER = "|username|status|score|"
WELCOME = "you have successfully logged in"


class Client:
    def __init__(self, stream):
        self.stream = stream
        self.closed = False
        self._unread = b""

    async def read(self):
        async for data in self.stream:
            self._unread += data
        self.closed = True

    async def send(self, *lines):
        await self.stream.send_all("".join(f"{line}\n" for line in lines).encode())

    def take(self):
        lines, self._unread = self._unread.decode().splitlines(), b""
        return lines

    async def news(self):
        """The lines that have come since the last call, once the server has nothing left to do."""
        await trio.testing.wait_all_tasks_blocked()
        return self.take()

    async def say(self, *lines):
        await self.send(*lines)
        return await self.news()

    async def hang_up(self):
        await self.stream.send_eof()
        await trio.testing.wait_all_tasks_blocked()


class Arena:
    def __init__(self, nursery, context, server):
        self.nursery, self.context, self.hall, self.server = nursery, context, context.hall, server
        self.listener = serve_in_memory(nursery, context, server, over_tcp(Lines))

    def connect(self):
        client = Client(self.listener.connect())
        self.nursery.start_soon(client.read)
        return client

    async def log_in(self, *names):
        clients = [self.connect() for _ in names]
        for client, name in zip(clients, names, strict=True):
            assert (await client.say(f"login {name}"))[0] == WELCOME
        return clients


@asynccontextmanager
async def open_arena(limits=None, journal=None, **options):
    async with (
        memory_context(journal, limits=limits or Limits()) as context,
        background() as nursery,
    ):
        yield Arena(nursery, context, WarfareServer(context, **options))
