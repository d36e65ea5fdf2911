"""Wear out a real `trio-arena serve` of its own, on loopback. Linux only.

.venv/bin/python -m scripts.soak churn --seconds 600
.venv/bin/python -m scripts.soak abuse
"""

import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from random import Random

import click
import trio

from tests.abuse import games
from tests.abuse.abuses import ABUSES, play_through
from tests.abuse.arena import HOST, SERVERS, Arena
from tests.processes import PATIENCE, Processes
from trio_arena.net.websocket import open_websocket

SAMPLES = 10
GRACE_SECONDS = 5
#: The chance that the players walk out, at each move.
WALKOUT = 0.01
#: Memory may grow by this share in the second half of a run, once the caches have filled.
GROWTH = 0.03
#: A shorter run is still filling them.
WARM_SECONDS = 300
PAGES = ("/", "/api/live", "/api/games", "/api/leagues", "/healthz", "/metrics", "/nowhere")


class WalkOut(Exception):
    """The players leave in the middle of their game."""


@contextmanager
def running_arena(*flags: object) -> Iterator[Arena]:
    if not Arena.CAN_RUN:
        raise click.ClickException("the server is watched through /proc, so this needs Linux")
    with tempfile.TemporaryDirectory() as folder:
        processes = Processes(Path(folder))
        try:
            arena = Arena(processes, Path(folder, "data"), *flags)
            yield arena
            if arena.failures or arena.process.stop():
                raise click.ClickException("\n".join(["the server failed", *arena.failures[:20]]))
        finally:
            processes.end_all()


class Crowd:
    """Players who come, play, walk out and come again, and visitors who only look in."""

    def __init__(self, arena: Arena, seconds: float, pace: float) -> None:
        self.arena = arena
        self.tally = Counter[str]()
        self._closing_time = trio.current_time() + seconds
        self._pace = pace
        self._dice = Random(1)

    async def play(self, game: Callable[..., Awaitable[None]]) -> None:
        while trio.current_time() < self._closing_time:
            try:
                with trio.fail_after(2 * PATIENCE):
                    await game(self.arena, self._move)
                self.tally["finished"] += 1
            except* WalkOut:
                self.tally["walked out"] += 1
                if game is games.tournament:  # the next one opens once the grace has run out
                    with trio.move_on_at(self._closing_time):
                        await trio.sleep(2 * GRACE_SECONDS)

    async def look_in(self) -> None:
        arena, dice = self.arena, self._dice
        while trio.current_time() < self._closing_time:
            await arena.fetch(dice.choice(PAGES))
            # Not the relay or the custom game, which might take a stranger for a player.
            server = dice.choice([name for name in SERVERS if name not in ("tournament", "game")])
            async with await arena.dial(server) as stream:
                with suppress(trio.BrokenResourceError):
                    await stream.send_all(dice.randbytes(dice.choice((0, 50, 5000))))
            async with open_websocket(HOST, arena.ports["web"], "/ws/rooms") as lobby:
                await lobby.receive()
            self.tally["visits"] += 3
            await trio.sleep(self._pace)

    @asynccontextmanager
    async def _move(self) -> AsyncIterator[None]:
        await trio.sleep(self._dice.uniform(0, 2 * self._pace))
        if self._dice.random() < WALKOUT:
            raise WalkOut
        yield
        self.tally["moves"] += 1


async def soak(arena: Arena, seconds: float, tables: int, pace: float) -> list[str]:
    """Print a table of samples, and return what is wrong."""
    crowd, memory = Crowd(arena, seconds, pace), []
    at_rest, began = arena.descriptors, trio.current_time()
    click.echo("| Seconds | Games | Moves | Memory, MiB | Descriptors |\n|--:|--:|--:|--:|--:|")
    async with trio.open_nursery() as nursery:
        for game in (*games.SIDE_BY_SIDE * tables, *games.ONE_AT_A_TIME):
            nursery.start_soon(crowd.play, game)
        # These are so short that the hall's store of recent results is soon full and turning over.
        for _ in range(2):
            nursery.start_soon(crowd.play, games.rooms_given_up)
        nursery.start_soon(crowd.look_in)
        for sample in range(SAMPLES + 1):
            await trio.sleep_until(began + (elapsed := seconds * sample / SAMPLES))
            memory.append(arena.memory_mib)
            played, moves = (
                crowd.tally["finished"] + crowd.tally["walked out"],
                crowd.tally["moves"],
            )
            click.echo(
                f"| {elapsed:g} | {played:,} | {moves:,} | {memory[-1]:.1f} | {arena.descriptors} |"
            )
    with trio.move_on_after(PATIENCE):
        # The one connection that stays is the one that asks.
        while await arena.metric("rooms") or await arena.metric("connections") > 1:  # noqa: ASYNC110
            await trio.sleep(1)
    await trio.sleep(1)  # for the last of those requests to be closed
    extra = arena.descriptors - at_rest
    left = {
        "rooms": await arena.metric("rooms"),
        "bot seats": await arena.metric("bot_seats"),
        "more descriptors than at the start": extra,
    }
    click.echo(", ".join(f"{count:,} {kind}" for kind, count in crowd.tally.items()))
    click.echo("Left: " + ", ".join(f"{count} {kind}" for kind, count in left.items()))
    faults = [f"{count} {kind} are left" for kind, count in left.items() if count > 0]
    if seconds >= WARM_SECONDS and memory[-1] > memory[SAMPLES // 2] * (1 + GROWTH):
        faults.append("memory is still growing")
    return faults


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--seconds", default=600.0, show_default=True)
@click.option("--tables", default=10, show_default=True, help="Games at once, of each kind.")
@click.option("--pace", default=0.1, show_default=True, help="Mean seconds before each move.")
def churn(seconds: float, tables: int, pace: float) -> None:
    """Have players come and go, and watch the server's memory and descriptors."""
    with running_arena("--grace-seconds", GRACE_SECONDS) as arena:
        if faults := trio.run(soak, arena, seconds, tables, pace):
            raise click.ClickException("; ".join(faults))


@main.command()
@click.option("--tables", default=5, show_default=True, help="Games at once, of each kind.")
@click.option("--pace", default=0.05, show_default=True, help="Seconds before each move.")
def abuse(tables: int, pace: float) -> None:
    """Time the moves of games in progress under each abuse."""

    async def measure(arena: Arena) -> None:
        click.echo("| Abuse | Games finished | Median move, ms | p99, ms | Server CPU |")
        click.echo("|---|--:|--:|--:|--:|")
        for name, mistreat in ABUSES.items():
            ordeal = await play_through(arena, mistreat, copies=tables, pace=pace)
            median, p99 = (ordeal.seconds[int(len(ordeal.seconds) * q)] * 1000 for q in (0.5, 0.99))
            click.echo(f"| {name} | {ordeal.games} | {median:.1f} | {p99:.0f} | {ordeal.cpu:.0%} |")

    with running_arena() as arena:
        trio.run(measure, arena)


if __name__ == "__main__":
    main()
