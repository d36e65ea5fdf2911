import math

import pytest

from tests.programs.samples import write
from trio_arena.programs.cores import quota

OLD = {"cpu,cpuacct/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "50000 100000\n"}, 0.5),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "max 100000"}, 2),
        ("3:cpu,cpuacct:/docker/1", {**OLD, "cpu,cpuacct/cpu.cfs_quota_us": "150000\n"}, 1.5),
        ("3:cpu,cpuacct:/", {**OLD, "cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}, math.inf),
        ("", {}, math.inf),
    ],
)
def test_a_containers_share_is_read_from_its_control_groups(tmp_path, groups, files, cores):
    write(tmp_path, {"proc/self/cgroup": groups})
    write(tmp_path / "sys/fs/cgroup", files)
    assert quota(tmp_path) == cores
