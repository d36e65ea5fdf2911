"""Measure our servers beside their peers, in one run. Needs Linux, Node 20 and npm.

    .venv/bin/python scripts/bench_servers.py [cpu] [memory] [moves] [joins] [crowd] [pauses]

Each figure is a median over rounds, and in each round the servers take turns. A machine's speed
drifts, so many short turns compare more steadily than a few long ones.
"""

import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

import attrs
import click
from wsproto import ConnectionType, WSConnection, events

from trio_arena.net.limits import make_room_for

PEERS = Path(__file__).resolve().parent / "peers"
WARM_UP_SECONDS = 2
WARM_UP_GAMES = 50
FEW_AND_MANY_GAMES = (200, 2000)
PROBE_SECONDS = 0.005


@attrs.frozen
class Subject:
    title: str
    #: How the driver speaks to it.
    protocol: str
    command: tuple[str, ...]


def ours(title: str, system: str, *flags: str) -> Subject:
    return Subject(
        title, system, (sys.executable, "-m", f"trio_arena.{system}", "--port=0", *flags)
    )


OURS = [
    ours("tic-tac-toe, TCP", "tictactoe", "--no-store"),
    ours("rooms, WebSocket", "rooms", "--no-store"),
]
STORING = [
    ours("tic-tac-toe, storing", "tictactoe", "--data=data"),
    ours("rooms, storing", "rooms", "--data=data"),
]
MINIMAL = [
    Subject(title, "tictactoe", (sys.executable, f"{PEERS}/python_servers.py", *words))
    for title, *words in (
        ("asyncio streams", "asyncio"),
        ("asyncio with msgspec", "asyncio", "--msgspec"),
        ("minimal trio", "trio", "--msgspec"),
        ("bare epoll", "epoll", "--msgspec"),
    )
]
BOARDGAME_IO = Subject("boardgame.io", "boardgameio", ("node", f"{PEERS}/boardgameio.cjs"))
COLYSEUS = [
    Subject("Colyseus, state sync", "colyseus-synced", ("node", f"{PEERS}/colyseus.mjs")),
    Subject("Colyseus, messages", "colyseus-plain", ("node", f"{PEERS}/colyseus.mjs")),
]

Figures = dict[str, float]
Measure = Callable[[float], Figures]
Prepare = Callable[[Subject], AbstractContextManager[Measure]]


@attrs.frozen
class Server:
    pid: int
    port: str

    def cpu_microseconds(self) -> float:
        """User and system time, over all its threads."""
        return time.clock_gettime_ns(~self.pid << 3 | 2) / 1000  # as clock_getcpuclockid(pid)

    def resident_kib(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0])


@contextmanager
def running(subject: Subject) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w") as log:
        environment = {**os.environ, "NODE_ENV": "production"}
        process = subprocess.Popen(subject.command, cwd=folder, env=environment, stderr=log)
        try:
            for _ in range(600):
                said = Path(log.name).read_text()
                if match := re.search(r"listening on \S+:(\d+)\n", said):
                    break
                time.sleep(0.05)
            else:
                raise click.ClickException(f"{subject.title} did not start: {said}")
            yield Server(process.pid, match[1])
        finally:
            process.kill()
            process.wait()


@contextmanager
def seated(subject: Subject, server: Server, games: int) -> Iterator[Callable[..., float]]:
    """Seat the players. Gives a function that plays, and returns the server's CPU for a move."""
    command = ["node", f"{PEERS}/driver.mjs", subject.protocol, server.port, str(games)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as driver:

        def answer() -> str:
            if not (line := driver.stdout.readline()):
                raise click.ClickException(f"the driver failed against {subject.title}")
            return line

        def play(seconds: float, rate: int = 0) -> float:
            before = server.cpu_microseconds()
            print(seconds, rate, file=driver.stdin)
            moves = int(answer())
            return (server.cpu_microseconds() - before) / moves

        try:
            answer()
            yield play
        finally:
            driver.kill()


# Each part prepares a subject, and gives a function that measures it for some seconds.


@contextmanager
def cpu(subject: Subject) -> Iterator[Measure]:
    with running(subject) as server, seated(subject, server, 200) as play:
        play(WARM_UP_SECONDS)
        yield lambda seconds: {
            "µs a move, flat out": play(seconds),
            "at 1,000 a second": play(seconds, 1000),
        }


@contextmanager
def moves(subject: Subject) -> Iterator[Measure]:
    with ExitStack() as stack:
        plays = {}
        for games in FEW_AND_MANY_GAMES:
            server = stack.enter_context(running(subject))
            play = stack.enter_context(seated(subject, server, games))
            play(WARM_UP_SECONDS)
            plays[f"µs a move, {games} games"] = play
        yield lambda seconds: {title: play(seconds) for title, play in plays.items()}


def afresh(measure: Callable[[Subject, float], Figures]) -> Prepare:
    """For a part that needs a new server in every round."""
    return lambda subject: nullcontext(partial(measure, subject))


@afresh
def joins(subject: Subject, seconds: float) -> Figures:
    figures = {}
    for games in FEW_AND_MANY_GAMES:
        with running(subject) as server, seated(subject, server, WARM_UP_GAMES):
            before = server.cpu_microseconds()
            with seated(subject, server, games):
                spent = server.cpu_microseconds() - before
        figures[f"µs a join, {games} games"] = spent / games / 2
    return figures


@afresh
def memory(subject: Subject, seconds: float) -> Figures:
    with running(subject) as server, seated(subject, server, WARM_UP_GAMES):
        before = server.resident_kib()
        with seated(subject, server, 2500):
            time.sleep(seconds)
            return {"KiB a connection, at 5,000": (server.resident_kib() - before) / 5000}


@afresh
def crowd(subject: Subject, seconds: float) -> Figures:
    with running(subject) as server:
        command = [sys.executable, "-m", "trio_arena", "load", subject.protocol, "--json"]
        command += ["--port", server.port, "--games=5000", "--rate=1000", f"--seconds={seconds}"]
        load = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    latency = {f"{name} ms": value for name, value in load["latency_ms"].items()}
    return {"moves a second": load["moves_per_second"], **latency, "errors": load["errors"]}


@afresh
def pauses(subject: Subject, seconds: float) -> Figures:
    """While 10,000 WebSockets play, one more times pings, and so feels each pause of the server."""
    with (
        running(subject) as server,
        seated(subject, server, 5000) as play,
        ThreadPoolExecutor() as threads,
    ):
        playing, longest = threads.submit(play, seconds, 1000), 0.0
        with socket.create_connection(("127.0.0.1", int(server.port))) as probe:
            websocket = WSConnection(ConnectionType.CLIENT)

            def time_until(answer: type[events.Event], question: events.Event) -> float:
                began = time.perf_counter()
                probe.sendall(websocket.send(question))
                while not any(isinstance(event, answer) for event in websocket.events()):
                    websocket.receive_data(probe.recv(4096) or None)
                    if websocket.state.name == "CLOSED":
                        raise click.ClickException(f"{subject.title} closed the probe")
                return time.perf_counter() - began

            time_until(events.TextMessage, events.Request("localhost", "/ws"))
            while not playing.done():
                longest = max(longest, time_until(events.Pong, events.Ping()))
                time.sleep(PROBE_SECONDS)
        playing.result()
    return {"longest pause, ms": longest * 1000}


@attrs.frozen
class Part:
    prepare: Prepare
    subjects: list[Subject]
    rounds: int
    #: A round's figure is the mean of its turns, so that costs which come in waves are counted.
    turns: int = 1
    seconds: float = 1


# Each of our servers takes its turn between the two that its targets compare it with.
BESIDE_THEIR_RIVALS = [STORING[0], OURS[0], *MINIMAL, *COLYSEUS, BOARDGAME_IO, OURS[1], STORING[1]]
PARTS = {
    "cpu": Part(cpu, BESIDE_THEIR_RIVALS, rounds=5, turns=5),
    "memory": Part(memory, [*OURS, *MINIMAL, *COLYSEUS, BOARDGAME_IO], rounds=3),
    "moves": Part(moves, OURS, rounds=5, turns=5),
    "joins": Part(joins, OURS, rounds=11),
    "crowd": Part(crowd, OURS, rounds=3, seconds=60),
    "pauses": Part(pauses, STORING[1:], rounds=1, seconds=600),
}


def combined(average: Callable[[list[float]], float], figures: list[Figures]) -> Figures:
    return {column: average([each[column] for each in figures]) for column in figures[0]}


def print_medians(results: dict[str, list[Figures]]) -> None:
    columns = list(next(iter(results.values()))[0])
    click.echo(f"\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for title, rounds in results.items():
        medians = combined(statistics.median, rounds).values()
        click.echo(f"| {title} | {' | '.join(f'{value:.1f}' for value in medians)} |")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--rounds", type=click.IntRange(1), help="In place of each part's own number.")
@click.option("--only", default="", metavar="REGEX", help="Only servers whose titles match.")
@click.option("--seconds", type=click.FloatRange(0.1), help="In place of each part's own turn.")
def main(parts: tuple[str, ...], rounds: int | None, only: str, seconds: float | None) -> None:
    make_room_for(12_000)
    if not (PEERS / "node_modules").exists():
        install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=PEERS, stdout=sys.stderr, check=True)
    for part in (PARTS[name] for name in parts or PARTS):
        results = defaultdict(list)
        with ExitStack() as stack:
            measures = {
                subject.title: stack.enter_context(part.prepare(subject))
                for subject in part.subjects
                if re.search(only, subject.title)
            }
            for _ in range(rounds or part.rounds):
                turns = [
                    {title: measure(seconds or part.seconds) for title, measure in measures.items()}
                    for _ in range(part.turns)
                ]
                for title in measures:
                    results[title].append(combined(statistics.mean, [t[title] for t in turns]))
        if results:
            print_medians(results)


if __name__ == "__main__":
    main()
