import logging

import pytest
from hypothesis import HealthCheck, settings

from tests.processes import Processes

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Keep every test, and each process that it starts, out of the user's own data."""
    folder = tmp_path / "data"
    monkeypatch.setenv("TRIO_ARENA_DATA", str(folder))
    return folder


@pytest.fixture(autouse=True)
def fresh_logging():
    """A command run in this process sets logging up, which must not reach the next test."""
    yield
    logger = logging.getLogger("trio_arena")
    logger.handlers.clear()
    logger.setLevel(logging.NOTSET)


@pytest.fixture
def processes(tmp_path):
    """Starts real processes, and ends those that are left when the test is over."""
    started = Processes(tmp_path)
    yield started
    started.end_all()
