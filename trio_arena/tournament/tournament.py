"""One tournament, from the first hello to the end file."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

import attrs
import trio

from trio_arena.console.hosting import Venue
from trio_arena.contest import pairing
from trio_arena.contest.report import Report
from trio_arena.contest.standings import Points, Scoreboard
from trio_arena.games.interface import Result
from trio_arena.games.relay import Relay
from trio_arena.hall.clock import loss
from trio_arena.hall.room import Seat
from trio_arena.net.tasks import background
from trio_arena.tournament import wire
from trio_arena.tournament.ledger import Begun, Ledger, Played, Saved, Setup
from trio_arena.tournament.match import SYSTEM, Match, Referee
from trio_arena.tournament.plan import MOST_PLAYERS, Plan
from trio_arena.tournament.roster import Competitor, Link, Refusal, free_name, ticket_of

logger = logging.getLogger(__name__)

# A report grows with the square of the field, so it is not made anew for every quick game.
_REPORT_SECONDS = 1.0


class Tournament:
    """Only `run` changes the scores. Joining, leaving and the host's orders never await."""

    def __init__(self, venue: Venue, plan: Plan, referee: Referee | None = None) -> None:
        self.id = venue.hall.ids.game_id()
        self.plan = plan
        #: By name, in the order of joining.
        self.players: dict[str, Competitor] = {}
        #: Whether the list of players is closed.
        self.started = False
        self.finished = False
        #: Whether it was read back from the store.
        self.resumed = False
        self._venue = venue
        self._referee = referee
        self._board = Scoreboard((), Points(*plan.points))
        self._swiss_rounds: list[pairing.Round[str]] = []
        self._played: set[tuple[str, str]] = set()
        self._matches: dict[Competitor, Match] = {}
        self._go = trio.Event()
        self._scored = trio.Event()

    def restore(self, saved: Saved) -> None:
        """Become a stored tournament, whose players are all away from now."""
        self.id, self.resumed = saved.id, True
        # How games are run is the host's choice of the day. Who meets whom, and for what, is not.
        self.plan = attrs.evolve(
            saved.setup.plan, parallel=self.plan.parallel, max_files=self.plan.max_files
        )
        self.players = {
            name: Competitor(name, ticket, away_until=self._grace_from_now())
            for name, ticket in saved.setup.tickets.items()
        }
        self._close_the_list()
        for paired in saved.swiss_rounds:
            self._count_swiss_round(paired)
        for game in saved.games:
            self._count_game(game)

    # How it stands.

    @property
    def title(self) -> str:
        if self.started:
            return f"Relay tournament of {len(self.players)} players"
        wanted = f" of {self.plan.players}" if self.plan.players else ""
        return f"Relay tournament: {len(self.players)}{wanted} joined"

    def scores(self) -> dict[str, int]:
        """Lowest first, with ties in the order of joining."""
        points = self._scoreboard().points
        return {name: int(points[name]) for name in sorted(points, key=points.__getitem__)}

    def report(self) -> Report:
        planned = self.plan.games(len(self.players))
        return self._scoreboard().report(
            game=Relay.name, format=self.plan.format, games_planned=planned
        )

    def opponent(self, player: Competitor) -> str | None:
        match = self._matches.get(player)
        return None if match is None else match.seat(player).opponent.name

    async def follow(self, show: Callable[[Report], Awaitable[None]]) -> None:
        """Until cancelled, call `show` when the scores have changed, at most once a second."""
        scored = self._scored
        while True:
            await scored.wait()
            scored = self._scored
            await show(self.report())
            await trio.sleep(_REPORT_SECONDS)

    # The host's orders. Each raises `ValueError`, with a sentence for the host.

    def start(self) -> None:
        """Begin with those who have joined, or stop waiting for the players of a resumed one."""
        if self._go.is_set():
            raise ValueError("the tournament has already started")
        self.plan.check_field(len(self.players))
        if not self.started:
            self._close_the_list()
        self._go.set()

    def forfeit(self, name: str) -> None:
        seat = self._seat_of(name)
        seat.room.end(loss(seat.index, "forfeit"))

    def draw(self, name: str) -> None:
        self._seat_of(name).room.end(Result(None, "host"))

    # What clients do.

    def join(self, hello: wire.Hello, link: Link) -> Competitor:
        """Enter a player, or take one back. Raises `Refusal`."""
        if self.started:
            return self._take_back(hello, link)
        if len(self.players) == MOST_PLAYERS:
            raise Refusal(wire.SERVER_FULL, f"all {MOST_PLAYERS} places are taken")
        name = free_name(hello.name, self.players)
        player = self.players[name] = Competitor(name, ticket_of(hello, self.id), link)
        if name != hello.name:
            player.send(bytes(wire.renaming(hello.name, name)))
        logger.info("%s: %s has joined, which makes %d", SYSTEM, name, len(self.players))
        if len(self.players) == self.plan.players:
            self.start()
        return player

    def leave(self, player: Competitor, link: Link) -> None:
        if player.link is not link or self.finished:
            return
        player.link, player.away_until = None, self._grace_from_now()
        if not self.started:
            del self.players[player.name]
        elif player in self._matches:
            self._matches[player].seat(player).drop(link)
        logger.info("%s: %s %s", SYSTEM, player.name, "is away" if self.started else "has left")

    async def submit(self, player: Competitor, data: bytes) -> None:
        """Take a file from `player`, or raise `Refusal`."""
        try:
            file = wire.parse_file(data)
        except wire.BadFile as error:
            raise Refusal(wire.INVALID_FILE, str(error)) from None
        if not isinstance(file, wire.GameFile):
            raise Refusal(wire.INVALID_FILE, "a player sends only GAMEFILE")
        if player not in self._matches:
            raise Refusal(wire.NOT_YOUR_GAME, "you are not in a game now")
        await self._matches[player].submit(player, file)

    # Playing it.

    async def run(self, ledger: Ledger) -> None:
        """Wait for the start, play every game, send the end file and close the connections."""
        if self.resumed:
            await self._wait_for_returns()
        else:
            await self._go.wait()
            setup = Setup(self.plan, {name: p.ticket for name, p in self.players.items()})
            await ledger.begin(self.id, setup, self.title, self.report())
        publish = partial(ledger.publish, self.id, self.title)
        async with background() as nursery:
            if ledger.store is not None:
                nursery.start_soon(self.follow, partial(publish, finished=False))
            await self._play_rounds(ledger)
        await publish(self.report(), finished=True)
        self.finished = True
        end = bytes(wire.EndFile(self.scores()))
        for player in self.players.values():
            if player.link is not None:
                player.link.send(end)
                player.link.close()
        logger.info("%s: the last game is over", SYSTEM)

    async def _wait_for_returns(self) -> None:
        grace = self._venue.settings.grace_seconds
        logger.info(
            "%s: resuming after %d of %d games (%s), once %s are back or in %g s; "
            "--fresh starts a new one instead",
            SYSTEM,
            self._board.games_played,
            self.plan.games(len(self.players)),
            self.plan.format,
            ", ".join(self.players),
            grace,
        )
        with trio.move_on_after(grace):
            await self._go.wait()
        self._go.set()

    async def _play_rounds(self, ledger: Ledger) -> None:
        names = list(self.players)
        if self.plan.format != "swiss":
            double = self.plan.format == "double"
            for paired in (pairing.double_round_robin if double else pairing.round_robin)(names):
                await self._play_round(paired, ledger)
            return
        for number in range(self.plan.swiss_rounds(len(names))):
            if number == len(self._swiss_rounds):
                pair = partial(pairing.swiss_round, names, self._swiss_rounds, self._board.points)
                paired = await self._venue.hall.think(pair)
                await ledger.add_swiss_round(self.id, number, paired)
                self._count_swiss_round(paired)
            await self._play_round(self._swiss_rounds[number], ledger)

    async def _play_round(self, paired: pairing.Round[str], ledger: Ledger) -> None:
        async with trio.open_nursery() as nursery:
            for game in paired.games:
                if game in self._played:
                    continue
                if self.plan.parallel:
                    nursery.start_soon(self._play_game, *game, ledger)
                else:
                    await self._play_game(*game, ledger)

    async def _play_game(self, white: str, black: str, ledger: Ledger) -> None:
        players = (self.players[white], self.players[black])
        audience = players if self.plan.parallel else tuple(self.players.values())
        match = Match(self._venue, self.plan, self._referee, players)
        self._matches.update(dict.fromkeys(players, match))
        self._announce(match, *audience)
        await ledger.begin_game(self.id, Begun(white, black, match.room.id))
        game = Played(white, black, await match.result())
        await ledger.add_game(self.id, game)
        for player in players:
            del self._matches[player]
        self._count_game(game)
        self._announce(None, *audience)

    def _announce(self, match: Match | None, *audience: Competitor) -> None:
        """Send a tournament file, which names the players of `match` if there is one."""
        white, black = (None, None) if match is None else (p.name for p in match.players)
        played, scores = self._board.games_played, self.scores()
        file = wire.TournamentFile(games_played=played, scores=scores, white=white, black=black)
        data = bytes(file)
        for player in audience:
            player.send(data)

    def _take_back(self, hello: wire.Hello, link: Link) -> Competitor:
        player = self.players.get(hello.name)
        if player is None or self.finished:
            raise Refusal(wire.ALREADY_STARTED, "the tournament has already started")
        player.check_return(ticket_of(hello, self.id))
        if player.link is not None:
            notice = f"{player.name} has come back on another connection"
            player.link.send(bytes(wire.ErrorFile(wire.ALREADY_STARTED, notice)))
            player.link.close()
        player.link = link
        logger.info("%s: %s is back", SYSTEM, player.name)
        own = self._matches.get(player)
        only_game = next(iter(self._matches.values()), None)
        self._announce(own if self.plan.parallel else only_game, player)
        if own is not None:
            own.welcome_back(player)
        if all(each.link is not None for each in self.players.values()):
            self._go.set()
        return player

    def _close_the_list(self) -> None:
        self._board = Scoreboard(self.players, Points(*self.plan.points))
        self.started = True

    def _scoreboard(self) -> Scoreboard:
        return self._board if self.started else Scoreboard(self.players, Points())

    def _count_swiss_round(self, paired: pairing.Round[str]) -> None:
        self._swiss_rounds.append(paired)
        if paired.bye is not None:
            self._board.add_bye(paired.bye)

    def _count_game(self, game: Played) -> None:
        # No format has the same pair with the same colours twice.
        self._played.add((game.white, game.black))
        self._board.add(game.white, game.black, game.result)
        self._scored.set()
        self._scored = trio.Event()

    def _seat_of(self, name: str) -> Seat:
        if name not in self.players:
            raise ValueError(f"there is no player {name}")
        match = self._matches.get(player := self.players[name])
        if match is None or match.room.result is not None:
            raise ValueError(f"{name} is not in a game now")
        return match.seat(player)

    def _grace_from_now(self) -> float:
        return trio.current_time() + self._venue.settings.grace_seconds
