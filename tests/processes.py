"""Real processes for end-to-end tests."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Only a broken test waits this long, so it can be generous to a slow machine.
PATIENCE = 90


def require(present, reason):
    """Skip the test for want of a tool, unless this is CI, which must have them all."""
    if not present:
        (pytest.fail if os.environ.get("TRIO_ARENA_NO_SKIP") else pytest.skip)(reason)


class Process:
    """A Python process with its output in files, so that it never blocks on a full pipe."""

    def __init__(self, arguments, stem, **options):
        self._out, self._err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.popen = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                **options,
            )

    @property
    def stdout(self):
        return self._out.read_text("utf-8", "replace")

    @property
    def stderr(self):
        return self._err.read_text("utf-8", "replace")

    @property
    def port(self):
        return int(self.expect(r"listening on \S+:(\d+)\n")[1])

    def type(self, text):
        self.popen.stdin.write(text.encode())
        self.popen.stdin.flush()

    def expect(self, pattern):
        """Wait for `pattern` on stdout or stderr, and return the match."""
        deadline = time.monotonic() + PATIENCE
        while True:
            ended = self.popen.poll() is not None or time.monotonic() > deadline
            output = self.stdout + self.stderr
            if match := re.search(pattern, output):
                return match
            assert not ended, f"no {pattern!r} in:\n{output[-3000:]}"
            time.sleep(0.02)

    def wait(self):
        """Close stdin, and return the exit code of a process that showed no traceback."""
        self.popen.stdin.close()
        code = self.popen.wait(PATIENCE)
        # A bot's own traceback is shown to its author, behind the bot's name.
        assert not re.search(r"(?<!\w: )Traceback", self.stderr), self.stderr
        return code

    def stop(self, how=signal.SIGTERM):
        self.popen.send_signal(how)
        return self.wait()


class Processes:
    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def start(self, module, *arguments, **options):
        """Start `python -m module`."""
        stem = self._folder / f"process-{len(self._started)}"
        self._started.append(Process(["-m", module, *arguments], stem, **options))
        return self._started[-1]

    def run(self, module, *arguments, typed="", **options):
        """Run `python -m module` to its end. The result has `code`, `stdout` and `stderr`."""
        process = self.start(module, *arguments, **options)
        if typed:
            process.type(typed)
        process.code = process.wait()
        return process

    def end_all(self):
        for process in self._started:
            process.popen.kill()
            process.popen.wait()
