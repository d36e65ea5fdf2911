import shlex
import sys
from pathlib import Path

import pytest


class Rogues:
    """Names bots with one vice each, and knows every process that they have started."""

    def __init__(self, folder):
        self.pid_file = folder / "pids"

    def spec(self, vice):
        script = Path(__file__).with_name("rogue.py")
        return "cmd:" + shlex.join([sys.executable, "-S", str(script), vice, str(self.pid_file)])

    @property
    def pids(self):
        return list(map(int, self.pid_file.read_text().split())) if self.pid_file.exists() else []


@pytest.fixture
def rogues(tmp_path):
    return Rogues(tmp_path)


@pytest.fixture
def arena(processes):
    """Runs a `trio-arena` command to its end."""
    return lambda *arguments, **options: processes.run("trio_arena", *arguments, **options)
