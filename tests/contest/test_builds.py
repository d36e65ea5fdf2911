"""What a member's build may see and write, and how long it is kept."""

import os
from unittest.mock import AsyncMock, Mock

import pytest
import trio

from tests.contest.hosting import needs_sandbox, open_host, python_bot, write_contest, zipped
from tests.processes import PATIENCE
from tests.programs.samples import build, write
from trio_arena.contest import running
from trio_arena.contest.contest_file import read_contest
from trio_arena.failures import Unreachable
from trio_arena.leagues.entrants import make_entrant
from trio_arena.leagues.trials import try_out
from trio_arena.programs.faults import MissingRuntime
from trio_arena.referee.pool import open_pool

pytestmark = needs_sandbox


async def test_a_build_does_not_see_a_data_folder_that_lies_among_the_systems(tmp_path):
    """/usr/share stands in for one such as /usr/src/app/data."""
    folder = write(tmp_path / "entry", {"file": ""})
    shown = await build(folder, "ls /usr/share", sandbox=True, cache=str(tmp_path / "one"))
    hidden = await build(
        folder, "ls /usr/share", sandbox=True, hidden=("/usr/share",), cache=str(tmp_path / "two")
    )
    assert (bool(shown.log), hidden.log) == (True, "")


@pytest.mark.parametrize(
    ("limit", "command", "cause"),
    [
        ("build-seconds = 1", "sleep 10", "took over 1 s"),
        ("build-mb = 1", "head -c 2000000 /dev/zero > table", "wrote over 1 MB"),
    ],
)
async def test_a_build_that_a_game_has_to_repeat_has_the_contests_limits(
    tmp_path, limit, command, cause
):
    settings = read_contest(write_contest(tmp_path, limit)).settings
    write(tmp_path / "entry", {"bot.toml": f'build = "{command}"\nrun = "true"'})
    async with open_pool(settings.config, 1) as pool:
        trials = await try_out(pool, [make_entrant(settings, "dir:entry").spec], 1)
    assert trials.forfeits["entry"].reason.startswith(f"the build `{command}` {cause}")


async def test_only_the_version_in_play_keeps_its_files_and_its_build(tmp_path):
    async with open_host(write_contest(tmp_path), open_pool=open_pool) as host:
        sources = [python_bot(1), python_bot(2), "syntax error"]
        versions = [await host.hand_in("ann", source) for source in sources]
        assert [each["accepted"] for each in versions] == [True, True, False]
        builds = host.running.contest.builds

        def kept():
            paths = [*builds.parent.iterdir(), *builds.iterdir()]
            return sorted(p.name[:32] for p in paths if p != builds and os.path.isdir(p))

        with trio.fail_after(PATIENCE):
            while kept() != [versions[1]["version"]] * 2:  # noqa: ASYNC110
                await trio.sleep(0.05)


async def test_a_build_that_makes_too_many_folders_is_refused_and_waits_for_nobody(tmp_path):
    files = {"bot.c": "oops int main() {}", "Makefile": f"all:\n\tmkdir -p {'d/' * 50}\n"}
    async with open_host(write_contest(tmp_path), open_pool=open_pool) as host:
        number = (await host.upload("ann", zipped(files), "bot.zip")).json["number"]
        path, token = f"/api/contests/term/versions/{number}", "ann"
        version = await host.until(path, lambda each: each["accepted"] is not None, token)
    assert (version["accepted"], "nested" in version["log"]) == (False, True)


@pytest.mark.parametrize(
    ("seconds", "fault", "tries"),
    [(9, MissingRuntime, 21), (20, MissingRuntime, 3), (20, Unreachable, 15)],
)
async def test_a_slow_try_that_waits_for_the_host_is_repeated_less_often(
    autojump_clock, monkeypatch, seconds, fault, tries
):
    began = []

    async def fail(*_):
        began.append(trio.current_time())
        await trio.sleep(seconds)
        raise fault("it cannot be tried")

    monkeypatch.setattr(running, "try_version", fail)
    contest = Mock(**{"submissions.of": AsyncMock(return_value=[Mock(accepted=None)])})
    monkeypatch.setattr(running, "HandIns", Mock())
    monkeypatch.setattr(running, "Ladder", Mock())
    served = running.RunningContest(contest, None, running.Cores(None, 1))
    with trio.move_on_after(450):
        await served._try_versions_of(Mock())
    assert len(began) == tries
