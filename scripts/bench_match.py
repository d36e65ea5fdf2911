#!/usr/bin/env python3
"""Measure `trio-arena match`: its rate against PettingZoo's, its use of two cores, and its memory.

PettingZoo is no dependency of the project, so give it an environment of its own:

    python3 -m venv /tmp/zoo && /tmp/zoo/bin/pip install pettingzoo pygame
    .venv/bin/python scripts/bench_match.py --pettingzoo /tmp/zoo/bin/python

It needs Linux, and `scaling` needs two idle cores. The exit code is 1 if a target is missed.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

import click

RATE_TARGET = 10
SCALING_TARGET = 1.7
MOST_GROWTH_MIB = 2

PARTS = ("rate", "scaling", "memory")

# Only the loop is timed, while our figure is for the whole command with its start-up.
PETTINGZOO = """
import json, random, sys, time, warnings
warnings.simplefilter("ignore")
import pettingzoo
from pettingzoo.classic import tictactoe_v3
games, dice, env = int(sys.argv[1]), random.Random(1), tictactoe_v3.env()
began = time.process_time()
for _ in range(games):
    env.reset()
    for agent in env.agent_iter():
        seen, _, over, cut, _ = env.last()
        env.step(None if over or cut else dice.choice(seen["action_mask"].nonzero()[0].tolist()))
print(json.dumps([pettingzoo.__version__, games / (time.process_time() - began)]))
"""


class Run(NamedTuple):
    wall: float
    #: Of the command and its workers together.
    cpu: float
    #: Of the largest of those processes.
    peak_mib: float


def match(game: str, bot: str, games: int, jobs: int) -> Run:
    command = [sys.executable, "-m", "trio_arena", "match", game, bot, bot, "--json"]
    command += ["--games", str(games), "--jobs", str(jobs), "--seed", "1"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        result = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    assert result["games"] == games
    assert result["forfeits"] == [0, 0]
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def verdict(text: str, met: bool) -> bool:
    click.echo(f"{text}: {'met' if met else 'MISSED'}")
    return met


def rate(python: str, rounds: int) -> bool:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    ours, theirs = [], []
    for _ in range(rounds):  # in turns, so that a change in the machine's load falls on both
        ours.append(200_000 / match("tictactoe", "random", 200_000, 1).cpu)
        output = subprocess.check_output([python, "-c", PETTINGZOO, "8000"])
        version, games_a_second = json.loads(output.splitlines()[-1])
        theirs.append(games_a_second)
    os.sched_setaffinity(0, cores)
    we, they = statistics.median(ours), statistics.median(theirs)
    return verdict(
        f"random tic-tac-toe on one core, games a CPU second: {we:,.0f} against {they:,.0f} for "
        f"PettingZoo {version}, {we / they:.1f} times (target {RATE_TARGET})",
        we / they >= RATE_TARGET,
    )


def scaling(game: str, bot: str, games: int, rounds: int) -> bool:
    runs = [[match(game, bot, games, jobs) for jobs in (1, 2)] for _ in range(rounds)]
    gain = statistics.median(one.wall / two.wall for one, two in runs)
    cost = statistics.median(two.cpu / one.cpu for one, two in runs)
    return verdict(
        f"{game}, {bot}, {games:,} games: --jobs 2 is {gain:.2f} times as fast, for {cost:.2f} "
        f"times the CPU (target {SCALING_TARGET})",
        gain >= SCALING_TARGET,
    )


def memory() -> bool:
    few, many = (match("tictactoe", "random", games, 2).peak_mib for games in (50_000, 1_000_000))
    return verdict(
        f"peak memory: {few:.1f} MiB for 50,000 games, {many:.1f} MiB for 1,000,000 "
        f"(target: under {MOST_GROWTH_MIB} MiB more)",
        many - few < MOST_GROWTH_MIB,
    )


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--pettingzoo", metavar="PYTHON", help="A Python that has PettingZoo, for `rate`.")
@click.option("--rounds", type=click.IntRange(min=1), default=3, help="Take the median of these.")
def main(parts: tuple[str, ...], pettingzoo: str | None, rounds: int) -> None:
    parts = parts or PARTS
    met = []
    if "rate" in parts:
        if pettingzoo is None:
            raise click.UsageError("`rate` needs --pettingzoo")
        met.append(rate(pettingzoo, rounds))
    if "scaling" in parts:
        met.append(scaling("tictactoe", "random", 300_000, rounds))
        met.append(scaling("battleships-classic", "density", 1500, rounds))
    if "memory" in parts:
        met.append(memory())
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
