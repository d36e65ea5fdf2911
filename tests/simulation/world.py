"""One run of the real servers: their clients, a restart perhaps, and the checks at the end."""

import math
from collections import Counter
from contextlib import suppress
from itertools import count
from random import Random

import trio

from tests.custom.example import ConnectFour
from tests.engine.awkward import Auction
from tests.memory import memory_context, serve_in_memory
from tests.simulation import players
from tests.simulation.audit import Audit
from tests.simulation.client import PATIENCE, Client
from tests.simulation.journal import Disk, MemoryJournal
from tests.simulation.links import link
from trio_arena.custom.server import CustomServer
from trio_arena.games.catalog import CATALOG
from trio_arena.hall.room import NoSeat
from trio_arena.net.framing import Lines
from trio_arena.net.json_framing import JsonObjects
from trio_arena.net.limits import KIB, Limits
from trio_arena.net.tcp import over_tcp
from trio_arena.net.websocket import over_websocket
from trio_arena.rooms.server import RoomsServer
from trio_arena.server.settings import Settings
from trio_arena.tictactoe.server import TicTacToeServer
from trio_arena.tournament.plan import FORMATS, Plan
from trio_arena.tournament.server import TournamentServer
from trio_arena.warfare.server import WarfareServer

#: Each system's kind of player, and the fewest and the most of them in a run.
CASTS = {
    "rooms": (players.RoomsPlayer, 2, 3),
    "tictactoe": (players.TicTacToePlayer, 3, 6),
    "warfare": (players.WarfarePlayer, 3, 7),
    "tournament": (players.TournamentPlayer, 2, 5),
    "custom": (players.CustomPlayer, 2, 4),
}
_GAMES = {
    **{name: entry.new for name, entry in CATALOG.items()},
    ConnectFour.name: ConnectFour,
    Auction.name: Auction,
}
_HOSTED_GAMES = (
    *(None, None, None),
    {"game": "auction"},
    {"game": "auction", "options": {"players": 2}},
    {"game": "leduc-poker"},
    {"game": "light-cycles", "options": {"players": 3, "size": 8}},
)
_STOP_SECONDS = 2


class World:
    def __init__(self, systems, dice, trace):
        self.trace, self._dice, self._systems = trace, dice, systems
        self._disk = Disk(trace)
        self.audit = Audit(trace, self._disk)
        #: The codes of rooms, as players pass them to each other.
        self.invitations = []
        #: What the hosted server's players choose, if not Connect Four.
        self.hosted_game = dice.choice(_HOSTED_GAMES) if "custom" in systems else None
        self.players = [player for system in systems for player in self._cast(system)]
        #: At most one thing goes wrong with the server itself.
        self._mishap = dice.choice([None] * 5 + ["crash", "crash", "stop", "storage", "full"])
        # Bots take no time here, so the boards of a whole game may be sent in one instant.
        has_board = self.hosted_game is _HOSTED_GAMES[-1]
        self._options = {
            "turn_seconds": dice.choice((10, 30)),
            "grace_seconds": dice.choice((0, 5, 5, 20)),
            "limits": Limits(
                hello_seconds=10,
                idle_seconds=dice.choice((45, 90)),
                backlog_bytes=(64 if has_board else 8) * KIB,
                file_bytes=8 * KIB,
                file_backlog_bytes=64 * KIB,
                connections=3 if self._mishap == "full" else 1000,
                bot_seats=dice.choice((1, 200)),
                custom_moves=dice.choice((9, 1000)),
            ),
        }
        self.settings = Settings(**self._options)
        self._numbers = count()
        self._tournaments = []
        self._listeners = {}
        self._open = trio.Event()

    def _cast(self, system):
        kind, fewest, most = CASTS[system]
        if system == "custom" and self.hosted_game:
            kind, fewest, most = players.HostedPlayer, 3, 6
        for number in range(self._dice.randint(fewest, most)):
            steady, dice = self._dice.random() < 0.45, Random(self._dice.random())
            name = f"{system[:4]}{number}{'' if steady else '!'}"
            yield kind(self, name, dice, steady=steady)

    # For clients.

    async def dial(self, player, *, websocket):
        while not self._listeners:
            await self._open.wait()
        number = next(self._numbers)
        names = f"{player.name} #{number}", f"server #{number}"
        ends = link(names, self.trace, self._dice.choice((0, 0, 0, 0.001, 0.02)))
        self._server_ends.append(ends[1])
        return self._listeners[player.system, websocket].connect(lambda: ends)

    def vanish(self, end, system):
        end.vanish()
        if system == "tournament":  # its lobby has no deadline, so the network must give up
            self._nursery.start_soon(self._reset_later, end)

    async def _reset_later(self, end):
        await trio.sleep(PATIENCE)
        end.reset()

    # The run.

    async def run(self):
        self.trace.note("world", f"{self._systems}, {self._mishap}, {self.settings}")
        async with trio.open_nursery() as servers:
            self._stop = await servers.start(self._serve)
            async with trio.open_nursery() as self._nursery:
                for player in self.players:
                    self._nursery.start_soon(Client(self, player).live)
                if self._mishap in ("crash", "stop"):
                    await self._restart(servers)
            await trio.sleep(PATIENCE)
            self._check_nothing_is_left()
            await self._stop()
        self._check_games()

    async def _restart(self, servers):
        """Go down just as something happens in a room, or at any moment."""
        events_left, due = self._dice.randint(1, 70), trio.Event()

        def count_down(room, event):
            nonlocal events_left
            if not (events_left := events_left - 1):
                due.set()

        self._context.hall.watchers.append(count_down)
        with trio.move_on_after(self._dice.uniform(0, 20)):
            await due.wait()
        for _ in range(self._dice.randint(0, 6)):
            await trio.lowlevel.checkpoint()
        self.trace.count("world", f"server: {self._mishap}")
        if self._mishap == "crash":
            self._journal.crash()
            for end in self._server_ends:
                end.reset()
        await self._stop()
        await trio.sleep(self._dice.choice((0, 1, 100)))
        self._stop = await servers.start(self._serve)

    async def _serve(self, task_status):
        """One life of the server process. Reports the function that ends it."""
        scope, stopped = trio.CancelScope(), trio.Event()

        async def stop():
            self._listeners, self._open = {}, trio.Event()
            scope.cancel()
            with trio.move_on_after(_STOP_SECONDS) as waiting:
                await stopped.wait()
            self.trace.require(not waiting.cancelled_caught, "the server is slow to stop")
            await stopped.wait()
            for end in self._server_ends:
                if not end.closed:
                    self.trace.require(not end.was_read, f"{end.name} is left open by a stop")
                    end.reset()  # as the kernel does with a connection that was never accepted

        self._server_ends = []
        trouble = self._mishap == "storage"
        self._journal = MemoryJournal(self._disk, self.trace, self._dice, trouble=trouble)
        with scope:
            opening = memory_context(self._journal, self._dice.random(), **self._options)
            async with opening as self._context, trio.open_nursery() as nursery:
                self._context.hall.watchers.append(self.audit.watch)
                listeners = {}
                for system in self._systems:
                    server, tcp = await self._open_system(system, nursery)
                    for websocket, transport in ((False, tcp), (True, over_websocket("/ws"))):
                        listener = serve_in_memory(nursery, self._context, server, transport)
                        listeners[system, websocket] = listener
                self._listeners = listeners
                self._open.set()
                task_status.started(stop)
        self._journal.flush()
        for story in self.audit.stories.values():
            story.cut_short |= not story.results
        for (system, ending), times in self._context.supervisor.endings.items():
            self.trace.tally[f"{system}: closes {ending.name.lower()}"] += times
        stopped.set()

    async def _open_system(self, system, nursery):
        context, dice = self._context, self._dice
        match system:
            case "rooms":
                return await self._recovered(RoomsServer(context)), None
            case "tictactoe":
                return TicTacToeServer(context), over_tcp(JsonObjects)
            case "custom":
                server = CustomServer(context, Auction, ConnectFour)
                return await self._recovered(server), over_tcp(Lines)
            case "warfare":
                server = WarfareServer(context, forever=True, min_players=dice.randint(2, 3))
                if bots := dice.choice((0, 0, 1, 2)):
                    with suppress(NoSeat):
                        server.add_bots(nursery, bots)
                return server, over_tcp(Lines)
        entrants = sum(player.system == system for player in self.players)
        plan = Plan(
            players=dice.randint(max(2, entrants - 1), entrants),
            format=dice.choice(FORMATS),
            parallel=dice.random() < 0.5,
            max_files=dice.choice((4, 2000)),
        )
        self._relay = server = TournamentServer(context, plan)
        context.hall.watchers.append(self._watch_tournament)
        nursery.start_soon(server.run, name="host")
        return server, server.transport()

    async def _recovered(self, server):
        await server.recover(0)
        for room in self._context.hall.rooms.values():
            if room.options.system == server.name:
                self.trace.count(f"room {room.code}", f"{server.name}: recovery")
                self.audit.check_recovery(room)
        return server

    def _watch_tournament(self, room, event):
        if room.options.system == "tournament":
            if not self._tournaments or self._tournaments[-1][0] is not self._relay.tournament:
                self._tournaments.append((self._relay.tournament, {}))
            self._tournaments[-1][1][room.id] = room

    # The checks.

    def _check_nothing_is_left(self):
        hall, require = self._context.hall, self.trace.require
        require(not hall.rooms, f"rooms are left: {list(hall.rooms)}")
        require(not hall.bot_seats, f"{hall.bot_seats} bot seats are left")
        counted = self._context.supervisor.connections
        require(not any(counted.values()), f"connections are left in the count: {counted}")
        left_open = [end.name for end in self._server_ends if not end.closed]
        require(not left_open, f"{left_open} are left open")
        tasks = Counter(task.name.rpartition(".")[2] for task in _descendants())
        expected = Counter(_serve=1, host=int("tournament" in self._systems))
        expected.update(serve=len(self._listeners), _accept=len(self._listeners))
        require(not tasks - expected, f"tasks are left: {dict(tasks - expected)}")
        if "tournament" in self._systems:
            lobby = self._relay.tournament
            require(not lobby.players, f"entrants are left in a tournament: {list(lobby.players)}")

    def _check_games(self):
        audit, calm = self.audit, self._mishap in (None, "full")
        steady = {player.name for player in self.players if player.attentive} | {"random (bot)"}
        resumable = self._mishap in ("crash", "stop") and self.settings.grace_seconds > 0
        for story in audit.stories.values():
            system = story.room.options.system
            new_game = _GAMES[story.room.game.name]
            audit.check_game(story, new_game, troubled=self._mishap == "storage")
            if system != "warfare" and (calm or (resumable and system == "rooms")):
                audit.check_fair_play(story, steady)
        for player in self.players:
            if player.system != "tournament" and not player.garbled:
                audit.check_verdicts(player, every_one=player.attentive and calm)
        for tournament, rooms in self._tournaments:
            self.trace.require(tournament.finished or not calm, "a tournament never ends")
            if tournament.finished:
                self._check_scores(tournament, rooms.values(), calm)

    def _check_scores(self, tournament, rooms, calm):
        require, scores = self.trace.require, tournament.scores()
        planned = tournament.plan.games(len(scores))
        require(len(rooms) == planned, f"a tournament has {len(rooms)} games of {planned}")
        earned = Counter()
        if tournament.plan.format == "swiss":
            rounds = tournament.plan.swiss_rounds(len(scores))
            earned.update(dict.fromkeys(scores, 3 * rounds))
            earned.subtract(3 * [seat.name for room in rooms for seat in room.seats])  # the byes
            for name in tournament._missed_byes:
                earned[name] -= 3
                left = tournament.players[name].away_until > -math.inf
                require(left, f"{name} never dropped, but missed a bye")
        for room in rooms:
            for seat in room.seats if not room.result.aborted else ():
                earned[seat.name] += {"win": 3, "draw": 1, "loss": 0}[
                    room.result.verdict(seat.index)
                ]
        require(earned == Counter(scores), f"the scores are {scores}, but games give {earned}")
        for player in self.players:
            if calm and player.attentive and player.name in scores:
                require(scores in player.final_scores, f"{player.name} has no true end file")


def _descendants(task=None):
    for nursery in (task or trio.lowlevel.current_task()).child_nurseries:
        for child in nursery.child_tasks:
            yield child
            yield from _descendants(child)
