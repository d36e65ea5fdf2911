"""Closing a contest: stopping hand-ins, trying those that wait, and publishing the finals."""

from collections.abc import Collection, Sequence
from functools import partial

from trio_arena.contest.contest import Contest
from trio_arena.contest.finals import lacking_results, open_finals, open_replay
from trio_arena.contest.hand_in import HandIns
from trio_arena.contest.people import find_entry, label_of, owner_of
from trio_arena.contest.stages import Stage, stages_of
from trio_arena.contest.trials import try_version
from trio_arena.failures import GameFault, HostFault
from trio_arena.leagues.running import Run, play_season
from trio_arena.leagues.settings import BadSettings
from trio_arena.programs.faults import MissingRuntime
from trio_arena.ranking.report import Report
from trio_arena.store.contest_states import StoredStage
from trio_arena.text import printable


async def close_contest(contest: Contest, run: Run, replay: Sequence[str] = ()) -> Report:
    """Do what is left of closing, and return the published table of the last stage.

    `replay` has the names of those whose games are to be played again.
    """
    if not await contest.store.claim(contest.state.finals_key):
        raise HostFault(f"another process is playing the finals of {contest.file.name}")
    keys = {await _key_of(contest, name) for name in replay}
    if not await contest.state.is_closed():
        await _stop_hand_ins(contest, run)
    await _try_waiting(contest, run)
    if not keys <= {each.key for each in contest.field_of(await contest.finalists())}:
        raise BadSettings("only a student who has an accepted version can play again")
    for stage in (stages := stages_of(contest)):
        if len(stages) > 1:
            run.say(f"{stage.name.capitalize()}:")
        if (published := await contest.state.published(stage.key, whole=True)) is None:
            report = await _play(contest, stage, run, keys)
        else:
            report = await _play_again(contest, stage, published, run, keys)
    return report


async def _stop_hand_ins(contest: Contest, run: Run) -> None:
    await contest.worker_config()  # so that a machine with no sandbox closes nothing
    versions = await contest.submissions.in_play() + await contest.submissions.waiting()
    entries = {each.entry for each in versions if not each.entry.staff}
    if len(entries) + len(contest.file.baselines) < 2:
        raise BadSettings("finals need two bots or more, so the contest is left as it is")
    await HandIns(contest).close()
    run.say("Hand-ins are closed.")


async def _play(contest: Contest, stage: Stage, run: Run, keys: Collection[str]) -> Report:
    playing = {each.entry for each in await contest.finalists()}
    if len(playing) + len(contest.file.baselines) < 2:
        raise BadSettings("finals need two bots or more, and too few were accepted")
    roll = await contest.submissions.roll()
    absent = [m for entry, own in roll.items() if entry not in playing for m in own if not m.staff]
    if absent and stage == stages_of(contest)[0]:
        names = "; ".join(map(label_of, absent))
        run.say(printable(f"Not in the finals, with no accepted version: {names}."))
    finals = await open_finals(contest, stage, keys)
    config = partial(contest.worker_config, verbose=run.verbose)
    await finals.publish(report := await play_season(finals.results, config, run))
    return report


async def _play_again(
    contest: Contest, stage: Stage, published: StoredStage, run: Run, named: Collection[str]
) -> Report:
    """Play the games of those `named`, and of those for whom the stage has no whole result."""
    present = {each.key: each.name for each in stage.field_of(contest, await contest.finalists())}
    keys = (present.keys() & named) | await lacking_results(contest, stage, published)
    if not keys:
        run.say("The finals were published earlier, and stand as they are.")
        return published.report
    roll = await contest.submissions.roll()
    names = present | {entry.key: owner_of(entry, roll) for entry in roll}
    run.say(printable(f"Playing only the games of {'; '.join(sorted(names[k] for k in keys))}."))
    config, unable = partial(contest.worker_config, verbose=run.verbose), set[str]()
    while True:
        finals = await open_replay(contest, stage, keys, named, unable)
        report = await play_season(
            finals.results, config, run, dropped=finals.dropped, publish=False
        )
        opponents = {each.name for each in finals.results.league.entrants if each.key not in keys}
        if not (
            broken := opponents & {each.name for each in {*report.dropped} - {*finals.dropped}}
        ):
            break
        unable |= broken
    if kept := [each.name for each in finals.results.league.entrants if not each.spec.text]:
        run.say(printable(f"Stored games stand against those who cannot play: {', '.join(kept)}."))
    await finals.publish(report)
    return report


async def _key_of(contest: Contest, name: str) -> str:
    named = [each.key for each in contest.file.baselines if each.name == name]
    return named[0] if named else find_entry(await contest.submissions.roll(), name).key


async def _try_waiting(contest: Contest, run: Run) -> None:
    """Newest first, since an accepted version makes its owner's older ones count for nothing."""
    roll = await contest.submissions.roll()
    for version in reversed(await contest.submissions.waiting()):
        own = await contest.submissions.of(version.entry)
        is_outdated = version not in own or any(v.in_play and v.id > version.id for v in own)
        if is_outdated or version.entry.staff:
            continue
        which = printable(f"version {version.number} of {owner_of(version.entry, roll)}")
        run.say(f"Trying {which}.")
        try:
            await try_version(contest, version, await contest.worker_config(), run.open_pool)
        except (MissingRuntime, GameFault) as error:
            if not run.skip_broken:
                cure = "Mend that, or pass --skip-broken to go on without it"
                raise type(error)(printable(f"{which} cannot be tried: {error}. {cure}")) from None
            run.say(printable(f"Going on without {which}: {error}"))
