"""Players of a rooms server. They send the plainest requests, and forgive what they can."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

import attrs

from trio_arena.check.breaches import Breach, on_the_way, require
from trio_arena.check.peer import LIMITS, Peer, quote
from trio_arena.check.servers import LaunchedServer, open_server
from trio_arena.check.trial import Trial
from trio_arena.games.battleships.grid import Cell, Ship, line
from trio_arena.net.websocket import wrap_websocket
from trio_arena.text import BadText, json_object, whole_number

LENGTHS = (5, 4, 4, 3, 3, 3, 2, 2, 2, 2)


class Berth(NamedTuple):
    x: int
    y: int
    direction: str = "right"


# No ship touches another or ends on the edge that it points at, since some servers refuse those.
# All point one way, so that a server with one direction wrong can still be checked for the rest.
FIRST_FLEET = tuple(
    Berth(x, y)
    for x, y in ((0, 0), (2, 0), (4, 0), (2, 5), (4, 5), (6, 0), (0, 6), (6, 4), (8, 0), (8, 3))
)
SECOND_FLEET = tuple(Berth(berth.x + 1, berth.y) for berth in FIRST_FLEET)


def ships(fleet: Sequence[Berth]) -> list[Ship]:
    return [
        line(Cell(x, y), direction, length)
        for (x, y, direction), length in zip(fleet, LENGTHS, strict=True)
    ]


@attrs.frozen
class Reply:
    raw: bytes
    fields: dict[str, Any]

    @classmethod
    def read(cls, raw: bytes) -> "Reply":
        try:
            return cls(raw, json_object(raw))
        except BadText:
            return cls(raw, {})

    @property
    def action(self) -> object:
        return self.fields.get("action")

    @property
    def args(self) -> dict[str, Any]:
        args = self.fields.get("args")
        return args if isinstance(args, dict) else {}

    @property
    def cell(self) -> tuple[int | None, int | None]:
        return self.number("x"), self.number("y")

    def number(self, key: str) -> int | None:
        return whole_number(self.args.get(key))

    def flag(self, key: str) -> bool:
        return self.args.get(key) in (True, "true")

    def require(self, holds: object, expected: str) -> None:
        require(holds, expected, quote(self.raw.strip()))


class Player:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.name = peer.name
        self.id = ""
        #: The room that this player created.
        self.room = ""
        self.heard: list[Reply] = []

    def send(self, action: str, **args: object) -> None:
        strings = {key: str(value) for key, value in args.items()}
        request = {"playerId": self.id, "action": action, "args": strings or None}
        self.peer.send(json.dumps(request).encode())

    async def expect(self, *actions: str, why: str) -> Reply:
        """The next reply, which must be one of `actions`. A needless `wait` is passed over."""
        expected = f"{' or '.join(map(quote, actions))} for {self.name} {why}"
        raw = await self.peer.find(
            expected, lambda raw: "wait" in actions or Reply.read(raw).action != "wait"
        )
        self.heard.append(reply := Reply.read(raw))
        reply.require(reply.action in actions, expected)
        return reply

    async def list_rooms(self) -> Reply:
        self.send("ls-rooms")
        return await self.expect("info", why="after `ls-rooms`")

    async def create_room(self) -> None:
        self.send("create-room")
        reply = await self.expect("wait", why="after `create-room`")
        reply.require(reply.args.get("id"), "the room's `id` in the args of `wait`")
        self.room = str(reply.args["id"])

    async def place(self, berth: Berth) -> Reply:
        self.send("place", **berth._asdict())
        where = f"x {berth.x}, y {berth.y}, {berth.direction}"
        return await self.expect("placed", why=f"after a legal `place` at {where}")

    async def shoot(self, cell: Cell, *others: str) -> Reply:
        self.send("shoot", x=cell.row, y=cell.column)
        return await self.expect("shoot-outcome", *others, why="after a shot")


@attrs.frozen
class Room:
    """Two players. Each step begins and ends with a prompt that has been read."""

    first: Player
    second: Player

    async def place_fleets(self, first_fleet: Sequence[Berth] = FIRST_FLEET) -> None:
        seats = (self.first, self.second)
        berths = [berth for pair in zip(first_fleet, SECOND_FLEET, strict=True) for berth in pair]
        for turn, berth in enumerate(berths):
            length = LENGTHS[turn // 2]
            prompt = seats[turn % 2].heard[-1]
            for reply in (prompt, await seats[turn % 2].place(berth)):
                expected = f"length {length} for ship {turn // 2 + 1}"
                reply.require(reply.number("length") in (length, None), expected)
            due = "place" if turn < len(berths) - 1 else "shoot"
            await seats[1 - turn % 2].expect(due, why=f"after {turn + 1} of the 20 ships")

    async def volley(self, first: Cell, second: Cell) -> tuple[Reply, Reply]:
        """One shot each, on the way to a verdict on their outcomes."""
        with on_the_way():
            one = await self.first.shoot(first)
            await self.second.expect("shoot", why="after the opponent's shot")
            other = await self.second.shoot(second)
            await self.first.expect("shoot", why="after the opponent's shot")
        return one, other


class Lobby:
    def __init__(self, server: LaunchedServer) -> None:
        self.server = server
        self.trial = server.trial
        self.players: list[Player] = []

    async def connect(self) -> Player:
        wrap = partial(wrap_websocket, host=self.server.address, resource="/ws", limits=LIMITS)
        player = Player(await self.server.connect(f"p{len(self.players) + 1}", wrap))
        self.players.append(player)
        reply = await player.expect("register", why="on connecting")
        player.id = str(reply.args.get("id", ""))
        return player

    async def newcomer(self) -> Player:
        with on_the_way():
            return await self.connect()

    async def host(self) -> Player:
        """A player who waits in a new room."""
        player = await self.newcomer()
        with on_the_way():
            await player.create_room()
        return player

    async def join(self, host: Player, action: str, **args: str) -> Room:
        guest = await self.newcomer()
        guest.send(action, **args)
        reply = await guest.expect("wait", why=f"after `{action}`")
        reply.require(str(reply.args.get("id", host.room)) == host.room, f"room {quote(host.room)}")
        await host.expect("place", why="once someone has joined")
        return Room(host, guest)

    async def placing(self) -> Room:
        """A room in which First is to place the first ship."""
        host = await self.host()
        with on_the_way():
            return await self.join(host, "join-room", roomId=host.room)

    async def shooting(self) -> Room:
        """A room in which First is to fire the first shot."""
        room = await self.placing()
        with on_the_way():
            await room.place_fleets()
        return room

    async def expect_to_be_held_back(self, player: Player, what: str) -> None:
        """Any refusal of a move out of turn will do, though the protocol has `wait`."""
        expected = f"`wait` for {player.name} after {what} out of turn"
        try:
            reply = Reply.read(await player.peer.receive(expected))
        except Breach as breach:
            self.trial.advise(False, expected, breach.finding.came)
        else:
            reply.require(reply.action in ("wait", "retry"), expected)
            self.trial.advise(reply.action == "wait", expected, quote(reply.raw))


@asynccontextmanager
async def open_lobby(trial: Trial) -> AsyncIterator[Lobby]:
    async with open_server(trial) as server:
        lobby = Lobby(server)
        try:
            yield lobby
        finally:
            if server.running is None:  # leave no rooms behind on someone else's server
                for player in lobby.players:
                    if player.room:
                        player.send("exit")
