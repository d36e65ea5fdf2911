"""Starting a server's contests, and closing one. All their games run where `Cores` says."""

from collections.abc import Sequence

import trio

from trio_arena.cli.league_running import run_league
from trio_arena.console.printing import say
from trio_arena.console.running import BadInput, Failure
from trio_arena.contest.hosted.contest import HostedContest, open_contest
from trio_arena.contest.hosted.contest_file import ContestFile
from trio_arena.contest.hosted.running import Cores, RunningContest
from trio_arena.contest.hosted.trials import try_version
from trio_arena.ranking.report import Report
from trio_arena.server.context import ServerContext
from trio_arena.store.ladders import unclosed_ladders
from trio_arena.store.members import Members
from trio_arena.text import printable


async def start_contests(
    context: ServerContext, files: Sequence[ContestFile], cores: Cores, nursery: trio.Nursery
) -> list[RunningContest]:
    """Run each contest in `nursery`. Raises if any of them cannot run, as without a sandbox."""
    store, started = context.store, []
    for file in files:
        if store is None or context.members is None:
            raise BadInput("a contest needs its data folder, so it does not go with --no-store")
        for baseline in file.baselines:
            if member := context.members.owner_of(baseline.name):
                cause = f"the bot {baseline.name!r} needs a name unlike the member {member.name!r}"
                raise BadInput(printable(f"{file.path}: {cause}"))
        contest = await open_contest(file, store, begin=True)
        if not await store.claim(contest.id):
            raise Failure(f"another server is running the contest {file.title}")
        running = RunningContest(contest, await contest.worker_config(), cores)
        await nursery.start(running.run)
        context.contests[contest.id] = running
        started.append(running)
        if await contest.results.is_closed():
            say(f"{file.title} is closed. For a new contest, write a file of another name.")
    if store is not None and files:
        for ladder in await unclosed_ladders(store):
            if not await store.is_running(ladder.id):  # as when its file was copied, not moved
                say(printable(f"Not served: {ladder.title}, whose file was {ladder.key}"))
    return started


async def close_contest(contest: HostedContest, cores: Cores, *, verbose: bool = False) -> Report:
    """Stop hand-ins, try those that are waiting, and play what is missing of the finals."""
    submissions, config = contest.submissions, await contest.worker_config()
    members = {each.member for each in await submissions.in_play() + await submissions.waiting()}
    if len(members) + len(contest.file.baselines) < 2:
        raise BadInput("finals need two bots or more, so the contest is left as it is")
    await contest.results.close()
    say("Hand-ins are closed.")
    while waiting := await submissions.waiting():  # a running server may get to some first
        say(printable(f"Trying version {waiting[0].number} of {waiting[0].member.name}."))
        await try_version(contest, waiting[0], config, cores.open_pool)
    if len((finals := await contest.finals()).entrants) < 2:
        raise Failure("finals need two bots or more, and too few were accepted")
    playing = {each.member.name for each in await submissions.in_play()}
    if absent := [m.name for m in await Members(contest.store).all() if m.name not in playing]:
        say(printable(f"Not in the finals, with no accepted version: {', '.join(absent)}."))
    return await run_league(
        finals,
        contest.store,
        jobs=cores.jobs,
        trials=False,
        verbose=verbose,
        open_pool=cores.open_pool,
    )
