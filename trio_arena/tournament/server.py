"""The relay as a service: it reads hellos and files, and hosts one tournament after another."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

import attrs
import trio

from trio_arena.net.connection import Connection, Ending
from trio_arena.net.json_framing import JsonObjects
from trio_arena.net.limits import Limits
from trio_arena.net.stream import DirectStream
from trio_arena.net.supervisor import Attend, Transport
from trio_arena.net.tcp import StreamConnection, over_tcp
from trio_arena.server.context import ServerContext
from trio_arena.server.protocol import ProtocolServer
from trio_arena.server.settings import Lineup
from trio_arena.text import BadText
from trio_arena.tournament import wire
from trio_arena.tournament.plan import Plan
from trio_arena.tournament.relayed_game import SYSTEM, Referee
from trio_arena.tournament.roster import Refusal, RelayLink, TournamentPlayer
from trio_arena.tournament.storage import TournamentStorage
from trio_arena.tournament.tournament import Tournament

_TOURNAMENTS_REMEMBERED = 20


class TournamentServer(ProtocolServer):
    """With `once`, serving ends with the first tournament. With `fresh`, none is resumed."""

    name = SYSTEM
    usual_port = wire.PORT

    def __init__(
        self,
        context: ServerContext,
        plan: Plan,
        *,
        referee: Referee | None = None,
        fresh: bool = False,
        once: bool = False,
    ) -> None:
        super().__init__(context)
        limits = context.settings.limits
        self.limits = attrs.evolve(
            limits, backlog_bytes=limits.file_backlog_bytes, bytes_per_second=math.inf
        )
        self._new_tournament = partial(Tournament, context, plan, referee)
        #: The latest tournaments of this process, newest first.
        self.tournaments = deque([self._new_tournament()], _TOURNAMENTS_REMEMBERED)
        self._storage = TournamentStorage()
        self._fresh = fresh
        self._once = once
        #: For each player's stream, an event that is set once all its files have been sent.
        self._unflushed: dict[DirectStream, trio.Event] = {}
        context.on_stall.append(self._postpone_graces)

    def _postpone_graces(self, seconds: float) -> None:
        for player in self.tournament.players.values():
            player.away_until += seconds

    @property
    def tournament(self) -> Tournament:
        """The one that is being played, or that players can join."""
        return self.tournaments[0]

    @classmethod
    def for_lineup(cls, context: ServerContext, lineup: Lineup) -> Self:
        return cls(context, Plan(players=lineup.tournament_players), fresh=lineup.fresh)

    @classmethod
    def join_flags(cls, lineup: Lineup) -> str:
        return " --name NAME"

    async def recover(self, port: int) -> None:
        self._storage = TournamentStorage(self.context.store, port)
        if (saved := await self._storage.recover(fresh=self._fresh)) is not None:
            self.tournament.restore(saved)

    async def run(self, ready: Callable[[], None] = lambda: None) -> None:
        ready()
        await self.tournament.run(self._storage)
        while not self._once:
            self.tournaments.appendleft(self._new_tournament())
            await self.tournament.run(self._storage)
        for flushed in tuple(self._unflushed.values()):
            await flushed.wait()

    def transport(self) -> Transport:
        return self._until_flushed

    async def _until_flushed(self, stream: DirectStream, limits: Limits, attend: Attend) -> None:
        """TCP, seen through to its close, since a bare client can be many files behind."""
        try:
            await over_tcp(JsonObjects)(stream, limits, attend)
            await stream.aclose(limits.flush_seconds)
        finally:
            if (flushed := self._unflushed.pop(stream, None)) is not None:
                flushed.set()

    async def talk(self, connection: Connection) -> None:
        assert isinstance(connection, StreamConnection)
        link, player = RelayLink(connection), None
        try:
            hello = await connection.receive()
            connection.expire_in(math.inf)
            tournament = self.tournament
            player = self._admit(tournament, hello, link)
            self._unflushed[connection.stream] = trio.Event()
            await link.choose_framing(dotted=wire.asks_for_dots(hello))
            if player is not None:
                await _take_files(tournament, player, connection, link)
        except trio.Cancelled:
            if connection.ending is None:
                player = None  # it is the server that is leaving, and not the player
            raise
        finally:
            if connection.ending is Ending.TOO_LONG:
                connection.finish([self._too_long(hello=player is None)])
            if player is not None:
                tournament.leave(player, link)

    def farewell(self, ending: Ending) -> Sequence[bytes]:
        full = ending is Ending.FULL
        return [bytes(wire.ErrorFile(wire.SERVER_FULL, ending.value))] if full else []

    def _too_long(self, *, hello: bool) -> bytes:
        if hello:
            code, cause = wire.INVALID_NAME, f"a hello is at most {self.limits.message_bytes}"
        else:
            code, cause = wire.INVALID_FILE, f"a file is at most {self.limits.file_bytes}"
        return bytes(wire.ErrorFile(code, f"{cause} bytes long"))

    def _admit(
        self, tournament: Tournament, data: bytes, link: RelayLink
    ) -> TournamentPlayer | None:
        try:
            hello = wire.Hello.parse(data)
            self.context.admit_name(hello.name)
            return tournament.join(hello, link)
        except BadText as error:
            link.send(bytes(wire.ErrorFile(wire.INVALID_NAME, str(error))))
        except Refusal as refusal:
            link.send(refusal.answer)
        return None


async def _take_files(
    tournament: Tournament, player: TournamentPlayer, connection: Connection, link: RelayLink
) -> None:
    async for data in connection:
        try:
            await tournament.submit(player, data)
        except Refusal as refusal:
            connection.send(refusal.answer)
            if link.behind:  # or it could stop its own clock with a backlog of refusals
                await link.catch_up()


SERVER = TournamentServer
