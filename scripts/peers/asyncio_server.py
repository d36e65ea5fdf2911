"""A minimal JSON tic-tac-toe on asyncio streams: no clocks, limits, logging or recovery.

It uses the standard library alone, unless it is given `--msgspec`.
"""

import asyncio
import json
import sys
from contextlib import suppress

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

if "--msgspec" in sys.argv:
    from msgspec.json import decode, encode
else:
    decode = json.loads

    def encode(message: object) -> bytes:
        return json.dumps(message).encode()


waiting: dict[str, "Player"] = {}


class Player:
    def __init__(self, writer: asyncio.StreamWriter, name: str, room: str) -> None:
        self.writer, self.name, self.room = writer, name, room
        self.other, self.mark, self.to_move = self, "", False
        self.cells: list[str] = []

    def send(self, first: bytes = b"", **message: object) -> None:
        self.writer.write(first + encode(message) + b"\n")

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


async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(ConnectionError, ValueError):
        hello = decode(await reader.readline())
        player = Player(writer, hello["my_name"], hello.get("room", ""))
        player.send(status="waiting")
        player.match()
        while line := await reader.readline():
            message = decode(line)
            if "continue" in message:
                player.match()
            else:
                player.move(message["line"], message["column"])
            await writer.drain()
    writer.close()


async def main() -> None:
    server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=4096)
    print(f"listening on 127.0.0.1:{server.sockets[0].getsockname()[1]}", file=sys.stderr)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
