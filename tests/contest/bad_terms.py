"""Whole terms in real processes, on a host whose faults are drawn from a seed.

Each hand-in and the finals meet one fault, which is then mended. To play many terms:

    python -m tests.contest.bad_terms FIRST_SEED COUNT
"""

import http.client
import json
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from random import Random

from tests.contest.hosting import ask, python_bot, write_contest, zipped
from tests.processes import PATIENCE, ROOT, Processes
from tests.programs.samples import write
from trio_arena.programs.hints import RUNTIMES

FAULTS = ("kill", "full_disk", "missing_runtime", "lost_worker", "clock_jump")
# A runtime that this machine lacks, so that the term can supply it and take it away.
RUNTIME = next(name for name in reversed(RUNTIMES) if not shutil.which(name))
_THINK = "import time; time.sleep(0.03)"


def _work(number, toml="", first=_THINK):
    files = {"bot.py": python_bot(number, first)}
    return zipped(files | {"bot.toml": f'run = "{RUNTIME} bot.py"\n{toml}'})


BROKEN = _work(20, first="1 / 0")
HAND_INS = (
    ("ann", _work(3)),
    ("bob", _work(12, 'build = "cp bot.py copy.py"')),
    ("ann", _work(17)),
    ("bob", BROKEN),
)


class Term:
    """`play` returns all that must not depend on the faults."""

    def __init__(self, processes, folder, seed=0, bug=""):
        self._processes, self._folder, self._bug, self._random = (
            processes,
            folder,
            bug,
            Random(seed),
        )
        write(folder, {f"opt/bin/{RUNTIME}": '#!/bin/sh\nexec python3 "$@"\n', "clock": "0"})
        (folder / "opt/bin" / RUNTIME).chmod(0o755)
        settings = "seed = 7\ngames-per-pairing = 2\ngames-per-baseline = 6\n"
        settings += '[bots]\neasy = "random"\nhouse = "dir:house"\n[marks]\nhouse = 10'
        write(folder, {"house/bot.py": python_bot(14)})
        self._contest = write_contest(folder, settings)
        self._acknowledged = []

    def play(self, faults=None):
        """There is a fault, or None, for each hand-in and for the finals. By default, at random."""
        *early, last = faults or self._random.sample(FAULTS, len(HAND_INS) + 1)
        added = self._start("members", "add", "ann", "bob", "--json")
        assert added.wait() == 0
        self._tokens = {each["name"]: each["token"] for each in json.loads(added.stdout)}
        self._serve()
        for (name, work), fault in zip(HAND_INS, early, strict=True):
            with ThreadPoolExecutor(1) as student, self._meeting(fault, self._server) as strike:
                answer = student.submit(self._hand_in, name, work)
                strike()
                if number := answer.result():
                    self._until_tried_or_blocked(name, number)
            if self._server.popen.poll() is not None:
                self._serve()
            assert number or self._hand_in(name, work)
            self._check_hand_ins()

        self._server.stop(signal.SIGKILL)
        closing = self._close()
        with self._meeting(last, closing) as strike:
            with suppress(AssertionError):  # it may have given up already
                closing.expect("Hand-ins are closed")
            strike()
            closing.wait()
        closed = self._close()
        assert closed.wait() == 0, closed.stderr

        self._serve()
        self._check_hand_ins()
        self._server.stop(signal.SIGKILL)
        table = json.loads(closed.stdout)
        marked = self._start("contest", "marks", self._contest, "--json")
        assert marked.wait() == 0, marked.stderr
        # An upload that was stored and never acknowledged is sent again, under the next number.
        marks = [row | {"version": 0, "submitted": 0} for row in json.loads(marked.stdout)]
        kept = ("standings", "cross_table", "dropped", "games_played")
        return {"marks": marks} | {key: table[key] for key in kept}

    def _check_hand_ins(self):
        for name, number, version, work in self._acknowledged:
            stored = self._version(name, number)
            assert stored.get("version") == version, "a hand-in was lost"
            assert stored["accepted"] is not False or work is BROKEN, "a sound hand-in failed"

    def _start(self, *words):
        paths = {"TRIO_ARENA_SANDBOX_PATHS": self._folder / "opt", "PYTHONPATH": ROOT}
        return self._processes.start(
            "tests.contest.faulty_host",
            *(self._folder / "clock", self._bug, *words, "--data", self._folder / "data"),
            env=os.environ | paths,
        )

    def _serve(self):
        flags = ("--contest", self._contest, "--only", "web", "--web-port", 0, "--jobs", 1)
        self._server = self._start("serve", *flags)
        self._port = self._server.port

    def _close(self):
        return self._start("contest", "close", self._contest, "--jobs", 1, "--json")

    def _hand_in(self, name, work):
        """The version's number, if it was acknowledged."""
        with suppress(OSError, http.client.HTTPException):
            reply = ask(self._port, "/actions/contests/term/versions", self._tokens[name], work)
            assert reply.status in (201, 503), reply.body
            if reply.status == 201:
                number = reply.json["number"]
                self._acknowledged.append((name, number, reply.json["version"], work))
                return number
        return None

    def _version(self, name, number):
        return ask(self._port, f"/api/contests/term/versions/{number}", self._tokens[name]).json

    def _until_tried_or_blocked(self, name, number):
        deadline = time.monotonic() + PATIENCE
        with suppress(OSError, http.client.HTTPException):
            while True:
                version = self._version(name, number)
                if version.get("accepted", True) is not None or version["blocked"]:
                    return
                assert time.monotonic() < deadline, version
                time.sleep(0.1)

    @contextmanager
    def _meeting(self, fault, process):
        """Give what brings on a sudden fault. One that lasts is there for the whole block."""
        if fault not in ("kill", "lost_worker"):
            with getattr(self, f"_{fault}")(process.popen.pid) if fault else nullcontext():
                yield lambda: None
            return

        def strike():
            # The moment is part of the draw. Any moment must do, so nothing depends on this wait.
            time.sleep(self._random.random() ** 2)
            pid = process.popen.pid
            with suppress(OSError):
                for victim in [pid] if fault == "kill" else _children(pid):
                    os.kill(victim, signal.SIGKILL)
            if fault == "kill":
                process.wait()

        yield strike

    @contextmanager
    def _full_disk(self, pid):
        """No file may grow past a size. The store is past it already, and the output is not."""
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (8192, usual[1]))
        yield
        with suppress(OSError):
            for each in (pid, *_children(pid)):
                resource.prlimit(each, resource.RLIMIT_FSIZE, usual)

    @contextmanager
    def _missing_runtime(self, pid):
        runtime = self._folder / "opt/bin" / RUNTIME
        gone = runtime.rename(self._folder / "gone")
        yield
        gone.rename(runtime)

    @contextmanager
    def _clock_jump(self, pid):
        self._set_clock(self._random.choice((-1, 1)) * self._random.uniform(60, 400 * 86400))
        yield
        self._set_clock(0)

    def _set_clock(self, offset):
        (self._folder / "new clock").write_text(str(offset))
        (self._folder / "new clock").replace(self._folder / "clock")


def _children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def _play_in_a_new_folder(seed, faults=None):
    with tempfile.TemporaryDirectory() as folder:
        processes = Processes(Path(folder))
        try:
            return Term(processes, Path(folder), seed).play(faults)
        finally:
            processes.end_all()


NO_FAULTS = [None] * (len(HAND_INS) + 1)

if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    right = _play_in_a_new_folder(0, NO_FAULTS)
    for seed in range(first, first + count):
        print("seed", seed, flush=True)
        assert _play_in_a_new_folder(seed) == right
    print(f"{count} terms lost no hand-in, and ended with the right table and marks.")
