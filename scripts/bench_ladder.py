"""How soon a person's move is answered while a contest's ladder takes every core.

    python scripts/bench_ladder.py [--rounds 4] [--moves 250]

Two people play tic-tac-toe over the hosted protocol. A move's time runs from sending it until the
other is asked for theirs. Rounds with the ladder playing take turns with rounds in which its
processes are paused, so that both see the same machine. It needs the sandbox.
"""

import argparse
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.request import Request, urlopen

import psutil

MEMBERS = 12
PAUSE_SECONDS = 0.01
BOT = """# {name}
import json, random, sys, time
for line in sys.stdin:
    if (message := json.loads(line))["type"] == "turn":
        until = time.process_time() + 0.02
        while time.process_time() < until:
            pass
        print(json.dumps(random.choice(message["legal"])), flush=True)
"""
COMMAND = (sys.executable, "-m", "trio_arena")


class Person:
    def __init__(self, port: int, name: str) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lines = self._socket.makefile("rb")
        self.send({"type": "hello", "name": name, "game": "tictactoe"})

    def send(self, message: object) -> None:
        self._socket.sendall(json.dumps(message).encode() + b"\n")

    def receive(self) -> Any:
        return json.loads(self._lines.readline())


def time_moves(people: list[Person], count: int) -> list[float]:
    """Play whole games until there are `count` times, in milliseconds."""
    times: list[float] = []
    while len(times) < count:
        mover, other = sorted(people, key=lambda person: person.receive()["seat"])
        asked = mover.receive()
        while asked["type"] == "turn":
            time.sleep(PAUSE_SECONDS)
            began = time.perf_counter()
            mover.send(asked["legal"][0])
            asked = other.receive()
            times.append(1000 * (time.perf_counter() - began))
            mover, other = other, mover
        other.receive()
    return times


def ask(url: str, token: str, body: bytes | None = None) -> Any:
    with urlopen(Request(url, body, {"Authorization": f"Bearer {token}"})) as reply:
        return json.load(reply)


def measure(server: psutil.Process, port: int, rounds: int, moves: int) -> None:
    people = [Person(port, "one"), Person(port, "two")]
    times: dict[str, list[float]] = {"playing": [], "paused": []}
    for _ in range(rounds):
        times["playing"] += time_moves(people, moves)
        paused = [p for p in server.children(recursive=True) if is_running(p)]
        for action in (psutil.Process.suspend, psutil.Process.resume):
            for process in paused:
                with suppress(psutil.Error):
                    action(process)
            if action is psutil.Process.suspend:
                times["paused"] += time_moves(people, moves)
    for state, found in times.items():
        worst = quantiles(found, n=100)[98]
        print(
            f"Ladder {state:7}: {len(found)} moves, median {median(found):.1f} ms, "
            f"99th percentile {worst:.1f} ms"
        )


def is_running(process: psutil.Process) -> bool:
    """A bot that the referee has paused must stay so."""
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_STOPPED
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--moves", type=int, default=250)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        contest, log = Path(folder, "bench.toml"), Path(folder, "log")
        contest.write_text('game = "tictactoe"\nmove-seconds = 60\n')
        data, names = (
            ("--data", f"{folder}/data"),
            [f"bot-{chr(97 + n)}{n}" for n in range(MEMBERS)],
        )
        members = json.loads(
            subprocess.check_output([*COMMAND, "members", "add", *names, *data, "--json"])
        )
        flags = ("--only", "game,web", "--game-port", "0", "--web-port", "0")
        with log.open("w") as out:
            command = [*COMMAND, "serve", "--contest", str(contest), *data, *flags]
            server = subprocess.Popen(command, stdout=out, stderr=out)
        try:
            while len(ports := re.findall(r"listening on \S+:(\d+)\n", log.read_text())) < 2:
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.2)
            site, token = f"http://127.0.0.1:{ports[1]}", members[0]["token"]
            for member in members:
                url = f"{site}/actions/contests/bench/versions?filename=bot.py"
                ask(url, member["token"], BOT.format(name=member["name"]).encode())
            while ask(f"{site}/api/contests/bench", token)["entrants"] < MEMBERS:
                time.sleep(0.5)
            measure(psutil.Process(server.pid), int(ports[0]), arguments.rounds, arguments.moves)
            state = ask(f"{site}/api/contests/bench", token)["ladder"]
            games = ask(f"{site}/api/leagues", token)["leagues"][0]["report"]["games_played"]
            load = psutil.getloadavg()[0]
            print(f"The ladder is {state}, after {games} games. The load average is {load:.1f}.")
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
