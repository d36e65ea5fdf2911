"""What a contest costs with 60 members and with 600: what its pages fetch, and what a game writes.

    python scripts/bench_contest.py [--members 60 600] [--games 600]

Each class is in the middle of its term. Every member has three versions, and 200 points of a
rating. Each version has its games against the marked baselines and against 20 others, settled by
lot. A real server then plays tic-tac-toe in the sandbox, and Chromium opens the pages as a member.
It needs both of those, Linux, and the extra `test`.
"""

import argparse
import io
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from random import Random
from typing import Any
from urllib.request import urlopen

import psutil
import trio
from playwright.sync_api import Browser, sync_playwright

from trio_arena import templates
from trio_arena.contest.contest import Contest, open_to_serve
from trio_arena.contest.contest_file import read_contest
from trio_arena.contest.enrolment import enrol
from trio_arena.contest.hand_in import HandIns
from trio_arena.engine.game import Result
from trio_arena.store.ladders import Rotations
from trio_arena.store.store import open_store

CONTEST = """game = "tictactoe"
move-seconds = 60
[bots]
easy = "random"
hard = "greedy"
[marks]
easy = 50
hard = 50
"""
VERSIONS, OPPONENTS, POINTS = 3, 20, 200
# Long enough for the slowest of a page's refreshes, which is its chart's.
WATCH_SECONDS = 33
# Requests that follow each other more closely than this belong to one refresh.
REFRESH_SECONDS = 2

Seat = tuple[str, str]


async def fill(folder: Path, size: int) -> str:
    """Make a class of that size, and return one member's token."""
    (path := folder / "bench.toml").write_text(CONTEST)
    async with open_store(folder / "data") as store:
        (contest,) = await open_to_serve([read_contest(path)], store, new=False)
        added, seats = (await enrol(store, [f"student-{n:03x}-{n}" for n in range(size)])).added, []
        for member in added:
            for number in range(VERSIONS):
                with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                    source = templates.bot_source("python") + f"# {member.number} {number}"
                    archive.writestr("bot.py", source)
                new = await HandIns(contest).take(member, packed.getvalue(), "bot.zip")
                await contest.submissions.decide(new, "", accepted=True)
                seats.append((new.entry.key, new.version))
        await contest.results.add([], draw_results(contest, seats, Random(1)), ())

        def add_points(db: sqlite3.Connection) -> None:
            now, latest = time.time(), seats[VERSIONS - 1 :: VERSIONS]
            times = [now - 86400 * (POINTS - point) for point in range(POINTS)]
            rows = [
                (contest.id, key, at // 60, version, at) for at in times for key, version in latest
            ]
            db.executemany(
                "INSERT INTO ladder_ratings VALUES (?, ?, ?, ?, ?, 1500, 1460, 1540)", rows
            )

        await store.write(add_points)
        return next(iter(added.values())).token


def draw_results(contest: Contest, seats: list[Seat], rng: Random) -> list[Rotations]:
    def played(one: Seat, other: Seat, rotations: int) -> list[Rotations]:
        games = ((Result(rng.randrange(2)), Result(rng.randrange(2))) for _ in range(rotations))
        return [Rotations((one, other), each) for each in games]

    baselines = [(each.key, each.fingerprint) for each in contest.file.baselines]
    results = []
    for seat in seats:
        for baseline in baselines:
            results += played(seat, baseline, contest.file.marks.games // 2)
        for other in rng.sample(seats, OPPONENTS):
            results += played(seat, other, 3) if other[0] != seat[0] else []
    return results


def watch(browser: Browser, site: str, token: str, path: str) -> tuple[int, int]:
    """The bytes of a page's first load, with scripts and styles, and of its largest refresh."""
    context = browser.new_context()
    context.request.post(f"{site}/actions/sign-in", headers={"Authorization": f"Bearer {token}"})
    page = context.new_page()
    page.goto(site + path)
    page.locator("polyline").first.wait_for(state="attached", timeout=120_000)
    loaded = page.evaluate("performance.now()")
    page.wait_for_timeout(WATCH_SECONDS * 1000)
    fetched = page.evaluate(
        "performance.getEntries().filter((each) => each.transferSize)"
        ".map((each) => [each.startTime, each.transferSize])"
    )
    context.close()
    later = [(at, size) for at, size in fetched if at > loaded]
    refreshes = (
        sum(size for at, size in later if 0 <= at - start < REFRESH_SECONDS * 1000)
        for start, _ in later
    )
    return sum(size for at, size in fetched if at <= loaded), max(refreshes)


def bytes_a_game(server: psutil.Process, site: str, games: int) -> float:
    """All that the server and its workers write, to any file or pipe, for each ladder game."""

    def now() -> tuple[int, int]:
        with urlopen(f"{site}/api/contests/bench/standings?limit=1") as reply:
            played = json.load(reply)["games_played"]
        counters: list[Any] = [each.io_counters() for each in (server, *server.children())]
        return played, sum(each.write_chars for each in counters)

    first = last = now()
    while last[0] - first[0] < games:
        time.sleep(1)
        last = now()
    return (last[1] - first[1]) / (last[0] - first[0])


def measure(size: int, games: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        token, log = trio.run(fill, folder := Path(name), size), Path(name, "log")
        flags = ["--contest", "bench.toml", "--data", "data", "--only", "web", "--web-port", "0"]
        with log.open("w") as out:
            command = [sys.executable, "-m", "trio_arena", "serve", *flags, "--jobs", "1"]
            server = subprocess.Popen(command, stdout=out, stderr=out, cwd=folder)
        try:
            while not (port := re.search(r"listening on \S+:(\d+)\n", log.read_text())):
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.2)
            site, process = f"http://127.0.0.1:{port[1]}", psutil.Process(server.pid)
            started = sum(process.cpu_times()[:2])
            written = bytes_a_game(process, site, games)
            each = (sum(process.cpu_times()[:2]) - started) / games
            print(f"{size} members: the server starts in {started:.1f} s of CPU time.")
            print(f"  A ladder game writes {written / 1000:.0f} KB, in {each * 1000:.0f} ms.")
            with sync_playwright() as playwright:
                path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
                browser = playwright.chromium.launch(executable_path=path)
                for page in ("/contests/bench", "/contests/bench/member"):
                    first, refresh = (each / 1000 for each in watch(browser, site, token, page))
                    print(f"  {page}: {first:.0f} KB at first, up to {refresh:.1f} KB a refresh.")
            return written
        finally:
            server.terminate()
            server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--members", type=int, nargs="+", default=[60, 600])
    parser.add_argument("--games", type=int, default=600)
    arguments = parser.parse_args()
    written = [measure(size, arguments.games) for size in arguments.members]
    print(
        f"A game writes {written[-1] / written[0]:.2f} times as much in the last as in the first."
    )


if __name__ == "__main__":
    main()
