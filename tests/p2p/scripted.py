"""One peer of ours against a script of timed lines, under a mock clock that jumps."""

from contextlib import suppress
from itertools import groupby
from pathlib import Path

import attrs
import trio
import trio.testing

from trio_arena.games.battleships.grid import CELLS
from trio_arena.games.battleships.rules import P2P
from trio_arena.net.tasks import background
from trio_arena.p2p.link import LinkOptions
from trio_arena.p2p.maps import load_map
from trio_arena.p2p.peer import Abandoned, Peer
from trio_arena.p2p.turns import CommunicationError

MAPS = Path(__file__).parent.parent.parent / "maps"
EXAMPLE = load_map(MAPS / "example.txt")
SHIP_CELLS = [P2P.cell_name(cell) for ship in EXAMPLE for cell in ship]
#: In a script, closes the sending half of the connection.
CLOSE = object()


def _bytes(line):
    return line if isinstance(line, bytes) else f"{line}\n".encode()


@attrs.define
class Run:
    #: The time and text of each line that our peer wrote.
    sent: list = attrs.Factory(list)
    shown: list = attrs.Factory(list)
    warnings: list = attrs.Factory(list)
    side: object = None
    failure: str | None = None
    #: When `play` came back.
    ended: float | None = None

    @property
    def lines(self):
        return [text for _, text in self.sent]

    @property
    def results(self):
        return [shot.result for shot in self.side.shots]

    @property
    def incoming(self):
        return [P2P.cell_name(shot.cell) for shot in self.side.board.shots]


async def against(script, *, client=True, thinking=0, until=100, **options):
    """Play the example map, shooting A1, B1, C1 and so on, while the script writes to us.

    A script is (time, line) pairs. Text gets a newline, and bytes go as they are.
    The other end closes after us only if the game was finished.
    """
    ours, theirs = trio.testing.memory_stream_pair()
    run = Run()

    async def aim(view, barred):
        if view.incoming:
            await trio.sleep(thinking)
        return CELLS[len(view.shots) % len(CELLS)]

    async def connect():
        return ours

    def now():
        return round(trio.current_time() - began, 6)

    async def write():
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            for time, group in groupby(script, key=lambda entry: entry[0]):
                await trio.sleep_until(began + time)
                lines = [line for _, line in group]
                await theirs.send_all(b"".join(_bytes(line) for line in lines if line is not CLOSE))
                if CLOSE in lines:
                    await theirs.send_eof()

    async def read():
        async for data in theirs:
            run.sent += [(now(), line) for line in data.decode().splitlines()]
        if run.side.won is not None:
            await theirs.send_eof()

    peer = Peer(
        EXAMPLE, aim, LinkOptions(**options), show=run.shown.append, warn=run.warnings.append
    )
    run.side, began = peer.side, trio.current_time()
    async with background() as nursery:
        nursery.start_soon(write)
        nursery.start_soon(read)
        with trio.move_on_after(until):
            try:
                await peer.play(connect, client=client)
            except (CommunicationError, Abandoned) as error:
                run.failure = str(error)
            run.ended = now()
        await trio.sleep(0.001)
    return run
