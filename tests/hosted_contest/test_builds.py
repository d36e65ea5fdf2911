"""What a member's build may see, and how long it is kept."""

import os
import time

import trio

from tests.hosted_contest.hosting import needs_sandbox, open_host, write_contest
from tests.processes import PATIENCE
from tests.programs.samples import write
from trio_arena.contest.entrants import make_entrant
from trio_arena.contest.hosted import running
from trio_arena.contest.hosted.contest_file import read_contest
from trio_arena.contest.leagues import try_out
from trio_arena.contest.pool import open_pool
from trio_arena.programs.builds import prepare
from trio_arena.programs.limits import BotLimits
from trio_arena.programs.specs import read_spec

pytestmark = needs_sandbox


async def test_a_build_does_not_see_a_data_folder_that_lies_among_the_systems(tmp_path):
    """/usr/share stands in for one such as /usr/src/app/data."""
    manifest = 'build = "ls /usr/share"\nrun = "true"'
    spec = read_spec(f"dir:{write(tmp_path / 'entry', {'bot.toml': manifest})}", game=None)
    shown = await prepare(spec, BotLimits(sandbox=True), cache=tmp_path / "one")
    limits = BotLimits(sandbox=True, hidden=("/usr/share",))
    hidden = await prepare(spec, limits, cache=tmp_path / "two")
    assert (bool(shown.log), hidden.log) == (True, "")


async def test_a_build_that_a_game_has_to_repeat_gets_the_contests_time(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIO_ARENA_CACHE", str(tmp_path / "cache"))
    settings = read_contest(write_contest(tmp_path, "build-seconds = 1")).settings
    write(tmp_path / "entry", {"bot.toml": 'build = "sleep 10"\nrun = "true"'})
    entrant = make_entrant(settings, "dir:entry")
    async with open_pool(settings.config, 1, settings.folder) as pool:
        forfeits = await try_out(pool, [entrant], lambda entrant, forfeit: None)
    assert forfeits[entrant].reason == "the build `sleep 10` took over 1 s"


async def test_a_failed_version_is_cleared_away_while_the_ladder_rests(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_PRUNE_SECONDS", 0.05)
    monkeypatch.setenv("TRIO_ARENA_CACHE", str(tmp_path / "cache"))
    async with open_host(write_contest(tmp_path)) as host:
        contest, (ann, _) = host.running.contest, await host.members.all()
        kept = {}
        for accepted in (True, False):
            submission = await contest.hand_in(ann, f"# {accepted}".encode(), "bot.py")
            spec = read_spec((await contest.unpack(submission)).spec, game=None)
            built = (await prepare(spec, BotLimits(sandbox=True))).folder
            await contest.submissions.decide(submission, "", accepted=accepted)
            kept[accepted] = [built.with_suffix(".log"), built, spec.cwd]
        for path in kept[True] + kept[False]:
            os.utime(path, (time.time() - 7200,) * 2)
        with trio.fail_after(PATIENCE):
            while any(map(os.path.exists, kept[False])):  # noqa: ASYNC110
                await trio.sleep(0.05)
        assert all(map(os.path.exists, kept[True]))
