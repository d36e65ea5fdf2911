"""`Server`: one tournament, hosted from Python."""

import os
from pathlib import Path

import trio

from trio_arena.net.addresses import LOOPBACK
from trio_arena.server.context import open_context
from trio_arena.server.protocol import serve
from trio_arena.server.settings import Settings
from trio_arena.tournament.plan import Format, Plan
from trio_arena.tournament.relayed_game import Referee
from trio_arena.tournament.server import TournamentServer
from trio_arena.tournament.tournament import Tournament

_PLAN = Plan()
_SETTINGS = Settings()


class Server:
    """Hosts one tournament on `port`, of which 0 picks a free one.

    The options are those of the `serve` command, except that nothing is stored unless `data`
    names a folder. Options that do not fit together raise `ValueError`.

    `referee(file, previous)` sees each game file before it is passed on, with the one before it
    in that game. It raises `trio_arena.RuleError` to refuse the file, returns the sender's final
    lead to end the game with that result, or returns None. It runs on the event loop.
    """

    def __init__(
        self,
        port: int,
        address: str = LOOPBACK,
        *,
        players: int | None = None,
        format: Format = _PLAN.format,
        rounds: int | None = None,
        parallel: bool = False,
        points: tuple[int, int, int] = _PLAN.points,
        max_files: int = _PLAN.max_files,
        turn_seconds: float = _SETTINGS.turn_seconds,
        grace_seconds: float = _SETTINGS.grace_seconds,
        referee: Referee | None = None,
        data: str | os.PathLike[str] | None = None,
        fresh: bool = False,
    ) -> None:
        if not (turn_seconds >= 0 and grace_seconds >= 0):
            raise ValueError("turn_seconds and grace_seconds cannot be negative")
        self._port = port
        self._plan = Plan(
            players=players,
            format=format,
            rounds=rounds,
            parallel=parallel,
            points=points,
            max_files=max_files,
        )
        self._settings = Settings(
            host=address,
            turn_seconds=turn_seconds,
            grace_seconds=grace_seconds,
            data=None if data is None else Path(data),
        )
        self._referee = referee
        self._fresh = fresh
        self._server: TournamentServer | None = None

    async def run(
        self, *, task_status: trio.TaskStatus[int] = trio.TASK_STATUS_IGNORED
    ) -> dict[str, int]:
        """Listen, report the port, play the tournament to its end, and return `scores`.

        Raises `OSError` if the port cannot be had. Cancelling it closes every connection.
        """
        async with open_context(self._settings) as context:
            self._server = TournamentServer(
                context, self._plan, referee=self._referee, fresh=self._fresh, once=True
            )
            await serve(self._server, self._port, "the port argument", task_status=task_status)
        return self.scores

    @property
    def port(self) -> int:
        """The port asked for, and once `run` listens, the one in use."""
        return (self._server and self._server.port) or self._port

    @property
    def players(self) -> list[str]:
        """Their names, in the order of joining."""
        return [] if self._server is None else list(self._server.tournament.players)

    @property
    def scores(self) -> dict[str, int]:
        """Each player's points so far, lowest first."""
        return {} if self._server is None else self._server.tournament.scores()

    def start(self) -> None:
        """Start with those who have joined. Raises `ValueError` if they are too few."""
        self._running().start()

    def forfeit(self, name: str) -> None:
        """End the game of `name` as their loss. Raises `ValueError` if they are not in one."""
        self._running().forfeit(name)

    def draw(self, name: str) -> None:
        """End the game of `name` as a draw. Raises `ValueError` if they are not in one."""
        self._running().draw(name)

    def _running(self) -> Tournament:
        if self._server is None:
            raise ValueError("the server is not running; start `run` first")
        return self._server.tournament
