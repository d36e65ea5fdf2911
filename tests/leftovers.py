"""Making sure that no process is left behind."""

import subprocess
import time

from tests.processes import PATIENCE


def is_running(pid):
    """A zombie is not: it only waits for a parent, which in a container may never ask."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def assert_all_end(pids):
    assert pids
    deadline = time.monotonic() + PATIENCE
    while left := [pid for pid in pids if is_running(pid)]:
        assert time.monotonic() < deadline, f"still running: {left}"
        time.sleep(0.02)
