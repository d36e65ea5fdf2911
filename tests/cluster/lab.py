"""A real Dask scheduler and its workers, all on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.cluster.forks import Fork

#: Dask is slow to start, and a test has several of its processes.
PATIENCE = 120

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_OCCUPY = """
import sys
from distributed import Client, Event

with Client(sys.argv[1]) as client:
    begun, freed = Event(), Event()
    task = client.submit(lambda: (begun.set(), freed.wait()), workers=sys.argv[2])
    print(begun.wait(), flush=True)
    sys.stdin.read()
    freed.set()
    task.result()
"""


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Lab:
    """Each process has a folder of its own in `folder`, with its log, and its cache."""

    def __init__(self, folder):
        self.folder, self.address = folder, None
        self.processes = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)

    def start_scheduler(self, *flags, env=()):
        """A second one takes the port of the first."""
        port = self.address.rpartition(":")[2] if self.address else "0"
        file = self.folder / "scheduler.json"
        file.unlink(missing_ok=True)
        self._start(
            "scheduler", ["scheduler", "--port", port, "--scheduler-file", file, *flags], env
        )
        self._await("scheduler", lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, *names, threads=1, env=(), inside=()):
        """`inside` is a command that each is run under."""
        for name in names:
            flags = ["--name", name, "--nthreads", threads, "--no-nanny", "--memory-limit", 0]
            self._start(name, ["worker", self.address, *flags], env, inside)
        for name in names:
            self._await(name, lambda name=name: "Registered to" in self.log(name))

    @contextmanager
    def occupying(self, name):
        """Keep a worker's one thread busy, so that Dask gives the next tasks to the others."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [sys.executable, "-c", _OCCUPY, self.address, name]
        with subprocess.Popen(command, **pipes) as client:
            assert client.stdout.readline()
            yield

    def log(self, name):
        return (self.folder / name / "log").read_text()

    def kill(self, *names):
        for name in names:
            process = self.processes.pop(name)
            process.kill()
            process.wait()

    def _await(self, name, condition):
        until(lambda: condition() or self.processes[name].poll() is not None)
        assert condition(), self.log(name)

    def _start(self, name, arguments, env, inside=()):
        (home := self.folder / name).mkdir(exist_ok=True)
        own = {"TRIO_ARENA_CACHE": str(home), "DASK_TEMPORARY_DIRECTORY": str(home)}
        words, env = [*arguments, *_LOOPBACK], {**os.environ, **own, **dict(env)}
        log = home / "log"
        if not inside and env.get("PYTHONPATH") == os.environ.get("PYTHONPATH"):
            self.processes[name] = Fork("dask", words, stdout=log, stderr=log, cwd=home, env=env)
            return
        command = list(map(str, [*inside, sys.executable, "-m", "dask", *words]))
        with log.open("w") as file:
            self.processes[name] = subprocess.Popen(
                command, cwd=home, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
