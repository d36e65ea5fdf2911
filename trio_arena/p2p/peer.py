"""One peer's game, from the first shot to the result, over any stream."""

from collections.abc import Awaitable, Callable, Iterable

import trio

from trio_arena.games.battleships.game import View
from trio_arena.games.battleships.grid import Cell, Ship
from trio_arena.p2p.link import LinkOptions, PeerLink, Show, open_link
from trio_arena.p2p.side import Side

_MOST_SHOTS = 200

#: Picks the next shot, which must not be the cell given, if one is.
Aim = Callable[[View, Cell | None], Awaitable[Cell]]
Connect = Callable[[], Awaitable[trio.abc.Stream]]


class Abandoned(Exception):
    """The connection is sound, but the game cannot be finished. The message gives the cause."""


class Peer:
    """Each line sent or received goes to `show`, and the first impossible answer to `warn`."""

    def __init__(
        self, fleet: Iterable[Ship], aim: Aim, options: LinkOptions, *, show: Show, warn: Show
    ) -> None:
        self.side = Side(fleet)
        self._aim = aim
        self._options = options
        self._show = show
        self._warn = warn
        self._warned = False

    async def play(self, connect: Connect, *, client: bool) -> None:
        """Play until `side.won` is known, and close the stream that `connect` gave.

        Raises `CommunicationError`, `Abandoned`, and whatever `connect` and the aim raise.
        """
        # Chosen before connecting, because servers give up soon after they accept.
        opening = await self._aim(self.side.view(), None) if client else None
        async with open_link(await connect(), self._options, self._show) as link:
            if opening is not None:
                link.send(self.side.fire(opening))
            while self.side.won is None:
                if (message := await link.receive()) is None:
                    await self._shoot(link)
                else:
                    self.side.receive(message)
                    self._audit()
            if not self.side.won:
                await link.surrender()

    async def _shoot(self, link: PeerLink) -> None:
        if len(self.side.shots) >= _MOST_SHOTS:
            raise Abandoned(f"the other side has not surrendered after {_MOST_SHOTS} shots")
        with link.choosing():
            cell = await self._aim(self.side.view(), self.side.barred)
        link.send(self.side.fire(cell))

    def _audit(self) -> None:
        if not self._warned and (found := self.side.contradiction()):
            self._warned = True
            self._warn(f"the other side's answers fit no legal fleet: {found}")
