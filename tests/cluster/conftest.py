import importlib.util
import shutil

import pytest

from tests.cluster.forks import ForkedProcesses
from tests.cluster.lab import PATIENCE, Lab
from tests.processes import require


@pytest.fixture(autouse=True)
def more_patience(monkeypatch):
    monkeypatch.setattr("tests.processes.PATIENCE", PATIENCE)


@pytest.fixture(scope="session")
def dask():
    require(importlib.util.find_spec("distributed"), "needs the extra `cluster`")


@pytest.fixture
def new_lab(dask, tmp_path_factory):
    """With nothing started yet."""
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="module")
def hosts_disk(tmp_path_factory):
    return tmp_path_factory.mktemp("host")


@pytest.fixture
def host(hosts_disk, request):
    """A folder that the worker `far` cannot see."""
    (folder := hosts_disk / request.node.name).mkdir()
    return folder


@pytest.fixture(scope="module")
def lab(dask, tmp_path_factory, hosts_disk):
    """A scheduler with one worker, `far`, of two threads and in a mount namespace of its own."""
    require(shutil.which("bwrap"), "needs bubblewrap")
    apart = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", hosts_disk, "--"]
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        lab.start_scheduler()
        lab.start_workers("far", threads=2, inside=apart)
        yield lab


@pytest.fixture
def processes(dask, tmp_path):
    started = ForkedProcesses(tmp_path)
    yield started
    started.end_all()


@pytest.fixture
def arena(processes, host):
    """Runs a `trio-arena` command to its end, in the host's folder."""
    return lambda *arguments, **options: processes.run(
        "trio_arena", *arguments, cwd=host, **options
    )
