"""The host's commands, run in this process, and hand-ins that need no server."""

import json

import pytest
import trio
from click.testing import CliRunner

from tests.contest.hosting import add_members, pool_here
from trio_arena.cli import main
from trio_arena.cli.machines import Machines
from trio_arena.contest.contest import open_to_serve
from trio_arena.contest.contest_file import read_contest
from trio_arena.contest.hand_in import HandIns
from trio_arena.contest.people import find_member
from trio_arena.contest.trials import try_version
from trio_arena.store.members import Members
from trio_arena.store.store import open_store


@pytest.fixture(autouse=True)
def quick_pool(monkeypatch):
    monkeypatch.setattr(Machines, "pools", lambda self, say=None: pool_here)


def arena(*words, code=0):
    done = CliRunner().invoke(main, list(map(str, words)))
    assert done.exit_code == code, done.output
    return done


def as_json(*words):
    return json.loads(arena(*words, "--json").stdout)


def close(path, *flags, code=0):
    done = arena("contest", "close", path, "--jobs", 1, "--json", *flags, code=code)
    return done if code else json.loads(done.stdout)


def games():
    return {each["id"]: each for each in as_json("games", "--limit", 0)}


def marks(path):
    return {row["name"]: row for row in as_json("contest", "marks", path)}


def hand_in(path, *, tried=False, **works):
    """Each work is a bot's source or a zip, by a name or an id. Anyone unknown is added.

    Unless they are to be `tried`, all are accepted unseen. Returns each one's verdict and log.
    """

    async def run():
        async with open_store(path.parent / "data") as store:
            (contest,) = await open_to_serve([read_contest(path)], store, new=False)
            ids = {each.id for each in await Members(store).all()}
            await add_members(store, [name for name in works if name not in ids])
            verdicts = {}
            for name, work in works.items():
                member = find_member(await Members(store).all(), name)
                data = work.encode() if isinstance(work, str) else work
                new = await HandIns(contest).take(member, data, "bot.py")
                if tried:
                    await try_version(contest, new, await contest.worker_config(), pool_here)
                await contest.submissions.decide(new, "", accepted=True)
                now = await contest.submissions.find(new.entry, new.number)
                verdicts[name] = now.accepted, await contest.submissions.log(new)
            return verdicts

    return trio.run(run)
