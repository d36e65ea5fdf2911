"""The console client."""

import re
from collections import deque
from collections.abc import Awaitable, Callable
from random import Random

import click
import trio

from trio_arena.engine.game import RuleError
from trio_arena.games.battleships import drawing
from trio_arena.games.battleships.board import Board
from trio_arena.games.battleships.game import Shoot
from trio_arena.games.battleships.grid import Ship
from trio_arena.games.battleships.placements import random_fleet
from trio_arena.games.battleships.rules import ROOMS
from trio_arena.net.tasks import background
from trio_arena.rooms import wire
from trio_arena.rooms.link import Dial, RoomsLink, open_link
from trio_arena.rooms.tracker import Tracker
from trio_arena.text import printable

HELP = f"""\
ls-rooms                list the rooms: 1 is waiting, 2 is playing
create-room             open a room; add `private`, or `bot NAME` to play a bot
join-room ROOM          join a room by its id
join-random             join the room that has waited longest
place X Y DIRECTION     place the next ship, as in: place B 3 down
auto                    place the remaining ships at random
shoot X Y               fire, as in: shoot B3
help                    show this list
exit                    leave; in a game, that loses it
On the boards: {drawing.LEGEND}"""

_QUESTIONS = {
    "x": "x (row, A to J)",
    "y": "y (column, 0 to 9)",
    "direction": "direction (up, down, left, right)",
    "room": "room id",
    "bot": "bot",
}
_WHOLE_CELL = re.compile(r"([A-Za-z])(\d+)")


class Console:
    """Takes commands one at a time. Input that is not `interactive` waits for its turns."""

    def __init__(
        self, lines: trio.abc.ReceiveChannel[str], name: str | None, *, interactive: bool
    ) -> None:
        self._lines = lines
        self._name = name
        self._interactive = interactive
        self._question: str | None = None
        self._queued: deque[Ship] = deque()
        self._queue_changed = trio.Event()
        self._asking = trio.Lock()
        self._commands: dict[str, Callable[[RoomsLink, list[str]], Awaitable[None]]] = {
            "ls-rooms": self._list_rooms,
            "create-room": self._create_room,
            "join-room": self._join_room,
            "join-random": self._join_random,
            "place": self._place,
            "auto": self._auto,
            "shoot": self._shoot,
        }

    async def run(self, dial: Dial) -> None:
        """Play until `exit` or the end of the input. Raises `NetError` if the server is lost."""
        async with open_link(dial, self._show) as link, background() as nursery:
            nursery.start_soon(self._place_queued_ships, link)
            self._say("Type `help` for the actions.")
            try:
                while await self._take_command(link):
                    pass
            except trio.EndOfChannel:
                if not self._interactive:
                    await link.until(lambda: not self._queued)
            with trio.move_on_after(1):
                await self._ask(link, wire.Exit())

    async def _take_command(self, link: RoomsLink) -> bool:
        action, *words = (await self._read("action")).replace(",", " ").split() or [""]
        action = action.lower()
        try:
            if action in self._commands:
                await self._commands[action](link, words)
            elif action == "help":
                self._say(HELP)
            elif action not in ("", "exit", "quit"):
                self._say("Unknown action. Type `help` for the list.")
        except (wire.BadRequest, RuleError) as error:
            self._say(f"Not done: {error}.")
        return action not in ("exit", "quit")

    # Commands.

    async def _list_rooms(self, link: RoomsLink, words: list[str]) -> None:
        await self._ask(link, wire.ListRooms())

    async def _create_room(self, link: RoomsLink, words: list[str]) -> None:
        words = [word.lower() for word in words]
        private, bot = "private" in words, None
        if rest := [word for word in words if word != "private"]:
            bot = (await self._fill([word for word in rest if word != "bot"], "bot"))["bot"]
        await self._ask(link, wire.CreateRoom(self._name, private, bot))

    async def _join_room(self, link: RoomsLink, words: list[str]) -> None:
        code = (await self._fill(words, "room"))["room"]
        await self._ask(link, wire.JoinRoom(code, self._name))

    async def _join_random(self, link: RoomsLink, words: list[str]) -> None:
        await self._ask(link, wire.JoinRoom(None, self._name))

    async def _place(self, link: RoomsLink, words: list[str]) -> None:
        request = wire.read_place(await self._fill(words, "x", "y", "direction"))
        board = self._planned_board(link.game)
        board.place(request.ship(board.next_length or 0))
        await self._queue(link, board.ships[-1:])

    async def _auto(self, link: RoomsLink, words: list[str]) -> None:
        planned = self._planned_board(link.game).ships
        await self._queue(link, list(random_fleet(ROOMS, Random(), planned)[len(planned) :]))

    async def _shoot(self, link: RoomsLink, words: list[str]) -> None:
        shot = Shoot(*wire.read_cell(await self._fill(words, "x", "y")))
        game = link.game
        if game.room is not None and not self._interactive:
            await link.until(lambda: game.result or (game.due and not self._queued))
        if game.room is not None and game.due is None:
            cause = "it is not your turn" if link.connected else "the connection is down"
            raise RuleError("the game is over" if game.result else cause)
        await self._ask(link, shot)
        if sum(each.result == "sunk" for each in game.shots) == len(ROOMS.fleet):
            # The server is closing this connection, so the next command would be lost on it.
            await link.until(lambda: game.result)

    # Ships that are typed ahead of their turn.

    def _planned_board(self, game: Tracker) -> Board:
        if game.room is None or game.result is not None:
            raise RuleError("you are not in a room; create or join one first")
        board = Board(ROOMS)
        for ship in (*game.ships, *self._queued):
            board.place(ship)
        if board.next_length is None:
            raise RuleError("all your ships are placed")
        return board

    async def _queue(self, link: RoomsLink, ships: list[Ship]) -> None:
        self._queued.extend(ships)
        self._queue_changed.set()
        if link.game.due != "place":
            self._say(f"Queued for your turn: {len(self._queued)} of your ships.")
        await link.until(lambda: link.game.due != "place" or not self._queued)

    async def _place_queued_ships(self, link: RoomsLink) -> None:
        while True:
            await self._queue_changed.wait()
            await link.until(lambda: link.game.due == "place" or not self._queued)
            if self._queued:
                answer = await self._ask(link, wire.PlaceShip.of(self._queued[0]))
                if answer is not None and answer.action == "retry":
                    self._queued.clear()
                    link.notify()
            else:
                self._queue_changed = trio.Event()

    # The terminal.

    async def _ask(self, link: RoomsLink, request: wire.Request) -> wire.Reply | None:
        async with self._asking:
            return await link.ask(request)

    async def _fill(self, words: list[str], *names: str) -> dict[str, str]:
        """Name the words, and ask for those that are missing."""
        words = list(words)
        while True:
            if names[0] == "x" and words and (cell := _WHOLE_CELL.fullmatch(words[0])):
                words[:1] = cell.groups()
            if len(words) >= len(names):
                break
            words += (await self._read(_QUESTIONS[names[len(words)]])).split()
        if len(words) > len(names):
            raise wire.BadRequest("too many words; type `help` for examples")
        return dict(zip(names, words, strict=True))

    async def _read(self, question: str) -> str:
        self._question = f"{question}> "
        click.echo(self._question, nl=not self._interactive)
        try:
            return await self._lines.receive()
        finally:
            self._question = None

    def _say(self, text: str) -> None:
        if self._interactive and self._question is not None:
            click.echo(f"\r\x1b[K{text}\n{self._question}", nl=False)
        else:
            click.echo(text)

    def _show(self, game: Tracker, reply: wire.Reply) -> None:
        placed = list(map(set, game.ships))
        while self._queued and (game.result or set(self._queued[0]) in placed):
            self._queued.popleft()
        if self._queued and reply.action in ("place", "placed"):
            return  # the board is drawn once, after the last queued ship
        lines = [printable(reply.message)]
        if reply.action == "info":
            lines += [printable(f"{room}:{count}") for room, count in (reply.args or {}).items()]
        if reply.action in ("placed", "shoot", "shoot-outcome", "state", "win", "lose"):
            lines.insert(0, drawing.own_and_opponent(ROOMS, game.ships, game.incoming, game.shots))
        if reply.action == "place" and not game.ships and game.opponent:
            lines.insert(0, f"You are playing {printable(game.opponent)}.")
        if "seconds" in reply.more:
            lines[-1] += printable(f" ({reply.more['seconds']} s)")
        if game.result is not None:
            lines.append("Back to the lobby.")
        self._say("\n".join(lines))
