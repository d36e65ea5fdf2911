"""Deciding whether a version is accepted: its build, and then one trial game."""

import re
from collections.abc import Callable

import trio

from trio_arena.contest.hosted.contest import HostedContest
from trio_arena.contest.leagues import try_out
from trio_arena.contest.orders import WorkerConfig
from trio_arena.contest.pool import GameFailed, OpenPool
from trio_arena.programs.builds import cache_folder, prepare
from trio_arena.programs.faults import BuildFailed, MissingRuntime
from trio_arena.programs.specs import read_spec
from trio_arena.store.submissions import Submission

BUILDING, TRIAL = "building", "trial"


def for_its_author(log: str) -> str:
    """A log in which a bot's files go by their own names, without the folder of its build."""
    return re.sub(re.escape(str(cache_folder())) + r"/[0-9a-f-]+/", "", log)


async def try_version(
    contest: HostedContest,
    submission: Submission,
    config: WorkerConfig,
    open_pool: OpenPool,
    tell_step: Callable[[str], None] = lambda step: None,
) -> None:
    """Build and try a version in the sandbox, and store the verdict.

    Whatever it raises is no fault of the bot, which is still waiting then.
    """
    settings, said, accepted = contest.file.settings, [], False
    tell_step(BUILDING)
    entrant = await contest.unpack(submission)
    spec = await trio.to_thread.run_sync(read_spec, entrant.spec, settings.rules())
    try:
        said.append((await prepare(spec, config.bot_limits)).log)
        tell_step(TRIAL)
        async with open_pool(config, 1, settings.folder) as pool:
            forfeit = (await try_out(pool, [entrant], lambda entrant, forfeit: None)).get(entrant)
    except BuildFailed as error:
        said += [error.log, f"Not accepted: {error.reason}"]
    except MissingRuntime as error:
        said.append(f"Not accepted, through no fault of yours. Tell the host: {error}")
    except GameFailed as error:
        said.append(f"Not accepted: in the trial game, {error}")
    else:
        if accepted := forfeit is None:
            said.append("Accepted: it played its trial game to the end.")
        else:
            said += [*forfeit.log, f"Not accepted: it failed its trial game: {forfeit.sentence}"]
    log = for_its_author("\n".join(filter(None, said)))
    await contest.submissions.decide(submission, log, accepted=accepted)
