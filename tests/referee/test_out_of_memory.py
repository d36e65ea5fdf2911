"""A bot that the kernel ends, because the machine has run out of memory, loses no game."""

import sys

import pytest

from trio_arena.failures import HostFault
from trio_arena.leagues.entrants import make_entrant, series_of
from trio_arena.leagues.settings import load_settings
from trio_arena.net.tasks import leaves
from trio_arena.programs import control_group
from trio_arena.referee.limits import BotLimits
from trio_arena.referee.orders import WorkerConfig
from trio_arena.referee.seating import open_table

# It does the kernel's part too, which is to count the process and then kill it.
KILLED = """
import os
from pathlib import Path

from trio_arena import Bot


class Killed(Bot):
    def turn(self, view):
        Path({counts!r}).write_text("oom_kill 1")
        os.kill(os.getpid(), 9)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts them")
@pytest.mark.parametrize("game", ["tictactoe", "light-cycles"])
async def test_the_game_has_no_result_and_the_host_is_told(game, tmp_path, monkeypatch):
    (counts := tmp_path / "vmstat").write_text("oom_kill 0")
    monkeypatch.setattr(control_group, "_MACHINE_COUNTS", counts)
    (tmp_path / "killed.py").write_text(KILLED.format(counts=str(counts)))
    limits = BotLimits(move_seconds=0).with_build(sandbox=False)
    settings = load_settings(game, {}, 0, limits, tmp_path)
    entrants = [make_entrant(settings, each) for each in ("killed.py:Killed", "random")]
    series, reports = series_of(entrants, "seed", [0]), []

    async def report(progress):
        reports.append(progress)

    config = WorkerConfig(game=game, bot_limits=limits)
    with pytest.raises((HostFault, ExceptionGroup)) as raised:
        async with open_table(config, settings.new_game, series) as table:
            await table.play(series, report)
    (fault,) = leaves(raised.value)
    assert (type(fault), reports) == (HostFault, [])
    assert "this machine ran out of memory" in str(fault)
