"""Minimal JSON tic-tac-toe servers, with no clocks, limits, logging or recovery.

    python python_servers.py asyncio|trio|epoll [--msgspec]

All three play by the same code, so they differ only in how they wait for their sockets.
"""

import asyncio
import json
import select
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import trio

BACKLOG = 4096
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

if "--msgspec" in sys.argv:
    from msgspec.json import decode, encode
else:
    decode = json.loads

    def encode(message: object) -> bytes:
        return json.dumps(message).encode()


waiting: dict[str, "Player"] = {}


class Player:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.write, self.name, self.room, self.unread = write, "", "", b""
        self.other, self.mark, self.to_move = self, "", False
        self.cells: list[str] = []

    def hear(self, data: bytes) -> None:
        *lines, self.unread = (self.unread + data).split(b"\n")
        for message in map(decode, lines):
            if "line" in message:
                self.move(message["line"], message["column"])
                continue
            if "my_name" in message:
                self.name, self.room = message["my_name"], message.get("room", "")
                self.send(status="waiting")
            self.match()

    def send(self, first: bytes = b"", **message: object) -> None:
        self.write(first + encode(message) + b"\n")

    def board(self) -> list[list[str]]:
        return [self.cells[:3], self.cells[3:6], self.cells[6:]]

    def prompt(self, first: bytes = b"") -> None:
        self.send(first, status="play" if self.to_move else "opponent", board=self.board())

    def match(self) -> None:
        first = waiting.pop(self.room, None)
        if first is None:
            waiting[self.room] = self
            return
        cells = [""] * 9
        for player, other, mark in ((first, self, "X"), (self, first, "O")):
            player.other, player.mark, player.cells = other, mark, cells
            player.to_move = mark == "X"
            matched = {"status": "matched", "mark": mark, "opponent_name": other.name}
            player.prompt(encode(matched) + b"\n")

    def move(self, line: int, column: int) -> None:
        cells, cell = self.cells, line * 3 + column - 4
        if not (self.to_move and 1 <= line <= 3 and 1 <= column <= 3) or cells[cell]:
            self.send(status="error")
            return
        cells[cell], self.to_move = self.mark, False
        won = any(cells[a] == cells[b] == cells[c] == self.mark for a, b, c in LINES)
        if won or all(cells):
            self.send(status="victory" if won else "draw", final_board=self.board())
            self.other.send(status="defeat" if won else "draw", final_board=self.board())
        else:
            self.other.to_move = True
            self.prompt()
            self.other.prompt()


def accept(listener: socket.socket) -> socket.socket:
    """A reply is small enough for the socket always to take it, so no write waits."""
    client, _ = listener.accept()
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return client


async def on_asyncio(listener: socket.socket) -> None:
    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        player = Player(writer.write)
        with suppress(ConnectionError):
            while line := await reader.readline():
                player.hear(line)
                await writer.drain()
        writer.close()

    await (await asyncio.start_server(talk, sock=listener, backlog=BACKLOG)).serve_forever()


async def on_trio(listener: socket.socket) -> None:
    async def talk(client: socket.socket) -> None:
        player, descriptor = Player(client.send), client.fileno()
        with client, suppress(ConnectionError):
            while True:
                await trio.lowlevel.wait_readable(descriptor)
                if not (data := client.recv(4096)):
                    return
                player.hear(data)

    async with trio.open_nursery() as nursery:
        while True:
            await trio.lowlevel.wait_readable(listener)
            nursery.start_soon(talk, accept(listener))


def on_epoll(listener: socket.socket) -> None:
    poller, clients = select.epoll(), dict[int, tuple[socket.socket, Player]]()
    poller.register(listener, select.EPOLLIN)
    while True:
        for descriptor, _ in poller.poll():
            if descriptor not in clients:
                poller.register(client := accept(listener), select.EPOLLIN)
                clients[client.fileno()] = client, Player(client.send)
                continue
            client, player = clients[descriptor]
            with suppress(ConnectionError):
                if data := client.recv(4096):
                    player.hear(data)
                    continue
            clients.pop(descriptor)[0].close()


if __name__ == "__main__":
    listening = socket.create_server(("127.0.0.1", 0), backlog=BACKLOG)
    print(f"listening on 127.0.0.1:{listening.getsockname()[1]}", file=sys.stderr)
    match sys.argv[1]:
        case "asyncio":
            asyncio.run(on_asyncio(listening))
        case "trio":
            trio.run(on_trio, listening)
        case "epoll":
            on_epoll(listening)
