"""How many cores this process may use, also in a container that has only a share of the machine."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path


def usable_cores() -> int:
    """`core_share`, rounded up to whole cores."""
    return math.ceil(core_share())


def core_share() -> float:
    """The cores that we may run on, or less if a control group rations their time."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), quota())
    return os.cpu_count() or 1


@cache
def quota(root: Path = Path("/")) -> float:
    """The least that our control groups allow, in cores. It is infinite if none sets a limit."""
    shares = [math.inf]
    for group in _groups(root):
        # Version 2 has both numbers in one file. For no limit it writes "max", and version 1 "-1".
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                allowed, period = map(int, " ".join((group / n).read_text() for n in names).split())
                shares.append(allowed / period)
    return min(share for share in shares if share > 0)


def _groups(root: Path) -> Iterator[Path]:
    """Our groups and those above them. A container may see only its own, as the topmost."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = Path(name.lstrip("/"))
                for each in (own, *own.parents):
                    yield root / "sys/fs/cgroup" / controllers / each
