#!/usr/bin/env python3
"""Measure `--cluster` with a real scheduler and workers on loopback, in about 80 seconds.

Each run is a match of tic-tac-toe between two pipe bots, with its games stored. Its rate is taken
over the middle half of its games, which leaves out the start of the processes, and the whole
command's time is shown beside it. It needs two idle cores, and exits 1 if a target is missed.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import numpy
import psutil

from tests.cluster.lab import Lab

TWO_WORKERS_TARGET = 0.85
SIXTEEN_THREADS_TARGET = 13

ARENA = (sys.executable, "-m", "trio_arena")
BOT = """
import json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "turn":
        {}
        print(json.dumps(message["legal"][0]), flush=True)
"""
THINK = "end = time.process_time() + 0.005\n        while time.process_time() < end: pass"
SLEEP = "time.sleep(0.05)"


class Run(NamedTuple):
    #: Games a second.
    rate: float
    #: Seconds of CPU for a game.
    host: float
    scheduler: float


def play(lab: Lab, label: str, work: str, games: int, *flags: str) -> Run:
    with tempfile.TemporaryDirectory(dir=lab.folder) as name:
        (folder := Path(name, "bot")).mkdir()
        (folder / "bot.py").write_text(BOT.format(work))
        data, bot = ["--data", f"{name}/data"], f"dir:{folder}"
        match = [*ARENA, "match", "tictactoe", bot, bot, "-n", str(games), "--json", *data, *flags]
        host = psutil.Popen(match, stdout=subprocess.PIPE)
        watched, samples = (host, psutil.Process(lab.processes["scheduler"].pid)), []
        while host.poll() is None:
            samples.append((time.time(), *(sum(each.cpu_times()[:2]) for each in watched)))
            time.sleep(0.1)
        if host.returncode or json.load(host.stdout)["forfeits"] != [0, 0]:
            raise click.ClickException(f"{label}: the match failed, or had forfeits")
        listed = subprocess.check_output([*ARENA, "games", "--json", "--limit", str(games), *data])
    ends = sorted(game["ended"] for game in json.loads(listed))
    middle = ends[games // 4 : games * 3 // 4 + 1]
    count, window, (times, *used) = len(middle) - 1, (middle[0], middle[-1]), numpy.array(samples).T
    costs = [float(numpy.ptp(numpy.interp(window, times, each))) / count for each in used]
    run = Run(count / (window[1] - window[0]), *costs)
    click.echo(f"{label:24} {run.rate:6.2f} games/s; {games} games took {numpy.ptp(times):.1f} s")
    return run


def tell_costs(bots: str, runs: list[Run], threads: int) -> None:
    rate, host, scheduler = map(statistics.fmean, zip(*runs, strict=True))
    game = threads / rate
    click.echo(
        f"{bots}: a game of {1000 * game:.0f} ms costs the host {1000 * host:.2f} ms of CPU and the"
        f" scheduler {1000 * scheduler:.2f} ms, so one core of the host feeds"
        f" {game / max(host, 1e-9):.0f} cores"
    )


@click.command(help=__doc__)
@click.option("--scale", type=click.FloatRange(0.05), default=1.0, help="Times as many games.")
def main(scale: float) -> None:
    def games(usual: int) -> int:
        return max(round(usual * scale), 4)

    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        lab.start_scheduler()
        lab.start_workers("a", "b")
        cluster = ("--cluster", lab.address)
        here, there = [], []
        for _ in range(2):
            here.append(play(lab, "thinking, --jobs 2", THINK, games(280), "--jobs", "2"))
            there.append(play(lab, "thinking, two workers", THINK, games(280), *cluster))
        one = play(lab, "sleeping, one thread", SLEEP, games(12), *cluster, "--jobs", "1")
        lab.start_workers("c", "d", threads=7)
        many = play(lab, "sleeping, 16 threads", SLEEP, games(720), *cluster)
    two = sum(run.rate for run in there) / sum(run.rate for run in here)
    sixteen = many.rate / one.rate
    click.echo(f"two workers: {two:.2f} of --jobs 2 (target {TWO_WORKERS_TARGET})")
    click.echo(f"16 threads: {sixteen:.1f} times one (target {SIXTEEN_THREADS_TARGET})")
    tell_costs("thinking 5 ms", there, 2)
    tell_costs("sleeping 50 ms", [many], 16)
    sys.exit(two < TWO_WORKERS_TARGET or sixteen < SIXTEEN_THREADS_TARGET)


if __name__ == "__main__":
    main()
