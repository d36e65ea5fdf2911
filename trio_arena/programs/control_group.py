"""A control group for one sandbox, so that the kernel itself holds it to its memory."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_MOUNT = Path("/sys/fs/cgroup")
_MACHINE_COUNTS = Path("/proc/vmstat")
_PREFIX = "trio-arena"


class ControlGroup:
    """Made by `open_control_group`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def ran_out_of_memory(self) -> bool:
        """Whether the kernel has ended a process for the group's limit."""
        counts = _counts(self.folder / "memory.events")
        # `oom_kill` also rises when the whole machine runs out, and `oom` only at our own limit.
        return bool(counts.get("oom") and counts.get("oom_kill"))


def memory_kills() -> int:
    """How many processes of this machine Linux has ended for lack of memory. Elsewhere, 0."""
    return _counts(_MACHINE_COUNTS).get("oom_kill", 0)


def _counts(file: Path) -> dict[str, int]:
    with suppress(OSError):
        return {name: int(count) for name, count in map(str.split, file.read_text().splitlines())}
    return {}


@contextmanager
def open_control_group(memory_bytes: int) -> Iterator[ControlGroup | None]:
    """Give an empty group with that limit, or None if we may not have one."""
    parent = _parent() if memory_bytes else None
    if parent is None:
        yield None
        return
    _remove_abandoned(parent)
    folder = parent / f"{_PREFIX}-{os.getpid()}-{secrets.token_hex(4)}"
    group = None
    with suppress(OSError):
        folder.mkdir()
        (folder / "memory.max").write_text(str(memory_bytes))
        group = ControlGroup(folder)
        (folder / "memory.oom.group").write_text("1")
        (folder / "memory.swap.max").write_text("0")
    try:
        yield group
    finally:
        with suppress(OSError):
            folder.rmdir()


def _parent() -> Path | None:
    """The version 2 group under which ours may go.

    A group with processes cannot share out memory, so that is the one above our own, if it was
    delegated to us. Any other would take bots out of the limits that were set on us.
    """
    with suppress(OSError, StopIteration):
        lines = Path("/proc/self/cgroup").read_text().splitlines()
        own = _MOUNT / next(line[4:] for line in lines if line.startswith("0::/"))
        named = os.environ.get("TRIO_ARENA_CGROUP")
        parent = Path(named) if named else own if own == _MOUNT else own.parent
        allowed = named or own == _MOUNT or parent.stat().st_uid != 0
        shared_out = (parent / "cgroup.subtree_control").read_text().split()
        if allowed and "memory" in shared_out and os.access(parent / "cgroup.procs", os.W_OK):
            return parent
    return None


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}-*-*"):
        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(folder.name.split("-")[2])):
                folder.rmdir()
