"""Games in progress on a real server reach their ends, whatever another client does."""

import pytest

from tests.abuse.abuses import ABUSES, calm, play_through
from tests.abuse.arena import Arena
from tests.processes import ROOT, require


@pytest.fixture
def arena(processes, data_folder):
    require(Arena.CAN_RUN, "the server is watched through Linux's /proc")
    return Arena(processes, data_folder)


@pytest.mark.parametrize(
    "abuse", ["a flood of junk", "1,000 silent connections", "no descriptors left"]
)
async def test_games_go_on_and_the_server_recovers(arena, abuse):
    during = await play_through(arena, ABUSES[abuse])
    after = await play_through(arena, calm)
    assert len(during.seconds) == len(after.seconds) > 100
    assert not arena.failures


def test_the_soak_script_plays_games_and_finds_nothing_left(processes):
    require(Arena.CAN_RUN, "the server is watched through Linux's /proc")
    soak = processes.run("scripts.soak", "churn", "--seconds", 2, "--tables", 2, cwd=ROOT)
    assert soak.code == 0, soak.stdout + soak.stderr
    assert "0 rooms" in soak.stdout
