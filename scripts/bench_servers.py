"""Measure our servers beside their peers, in one run. Needs Linux, Node 20 and npm.

    .venv/bin/python scripts/bench_servers.py [cpu] [memory] [scale] [crowd]

Each figure is a median over rounds, and each round starts every server afresh, one after another.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs
import click

from trio_arena.net.limits import make_room_for

PEERS = Path(__file__).resolve().parent / "peers"
WARM_UP_SECONDS = 2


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
OTHERS = [
    Subject("asyncio streams", "tictactoe", (sys.executable, f"{PEERS}/asyncio_server.py")),
    Subject("boardgame.io", "boardgameio", ("node", f"{PEERS}/boardgameio.cjs")),
    Subject("Colyseus, state sync", "colyseus-synced", ("node", f"{PEERS}/colyseus.mjs")),
    Subject("Colyseus, messages", "colyseus-plain", ("node", f"{PEERS}/colyseus.mjs")),
]

Figures = dict[str, float]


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


def cpu(subject: Subject, seconds: float) -> Figures:
    with running(subject) as server, seated(subject, server, 200) as play:
        play(WARM_UP_SECONDS)
        return {"µs a move, flat out": play(seconds), "at 1,000 a second": play(seconds, 1000)}


def memory(subject: Subject, seconds: float) -> Figures:
    with running(subject) as server, seated(subject, server, 50):
        before = server.resident_kib()
        with seated(subject, server, 2500):
            time.sleep(1)
            return {"KiB a connection, at 5,000": (server.resident_kib() - before) / 5000}


def scale(subject: Subject, seconds: float) -> Figures:
    figures = {}
    for games in (200, 2000):
        with running(subject) as server:
            before = server.cpu_microseconds()
            with seated(subject, server, games) as play:
                joining = (server.cpu_microseconds() - before) / games / 2
                figures[f"µs a join, {games} games"] = joining
                play(WARM_UP_SECONDS)
                figures[f"µs a move, {games} games"] = play(seconds)
    return dict(sorted(figures.items(), key=lambda item: "move" in item[0]))


def crowd(subject: Subject, seconds: float) -> Figures:
    with running(subject) as server:
        command = [sys.executable, "-m", "trio_arena", "load", subject.protocol, "--json"]
        command += [
            "--port",
            server.port,
            "--games=5000",
            "--rate=1000",
            f"--seconds={seconds * 8}",
        ]
        load = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    latency = {f"{name} ms": value for name, value in load["latency_ms"].items()}
    return {"moves a second": load["moves_per_second"], **latency, "errors": load["errors"]}


PARTS = {
    "cpu": (cpu, OURS + STORING + OTHERS),
    "memory": (memory, OURS + OTHERS),
    "scale": (scale, OURS),
    "crowd": (crowd, OURS),
}


def print_medians(results: dict[str, list[Figures]]) -> None:
    columns = list(next(iter(results.values()))[0])
    click.echo(f"\n| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for title, rounds in results.items():
        medians = (statistics.median(each[column] for each in rounds) for column in columns)
        click.echo(f"| {title} | {' | '.join(f'{value:.1f}' for value in medians)} |")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--rounds", default=3, show_default=True)
@click.option("--seconds", default=5.0, show_default=True, help="The length of one measurement.")
@click.option("--only", default="", metavar="REGEX", help="Only servers whose titles match.")
def main(parts: tuple[str, ...], rounds: int, seconds: float, only: str) -> None:
    make_room_for(12_000)
    if not (PEERS / "node_modules").exists():
        install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=PEERS, stdout=sys.stderr, check=True)
    for part in parts or PARTS:
        measure, subjects = PARTS[part]
        results = defaultdict(list)
        for _ in range(rounds):
            for subject in subjects:
                if re.search(only, subject.title):
                    results[subject.title].append(measure(subject, seconds))
        if results:
            print_medians(results)


if __name__ == "__main__":
    main()
