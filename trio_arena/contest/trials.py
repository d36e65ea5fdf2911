"""Deciding whether a version is accepted: its build, and then a trial game in each seat."""

import re
from collections.abc import Callable

from trio_arena.contest.contest import Contest
from trio_arena.leagues.trials import try_out
from trio_arena.programs.builds import prepare
from trio_arena.programs.faults import BadFolder, BuildFailed, MissingRuntime
from trio_arena.programs.needs import Needs
from trio_arena.referee.orders import WorkerConfig
from trio_arena.referee.pool import OpenPool
from trio_arena.store.submissions import Submission
from trio_arena.text import printable

BUILDING, TRIAL = "building", "trial"
_ACCEPTED = "Accepted: it played a trial game to the end in each seat."


def for_its_author(log: str) -> str:
    """A log in which a bot's files go by their own names, without the folder of its build."""
    return re.sub(r"""/[^\s"']*/builds/[0-9a-f]{32}-[0-9a-f]{8}/""", "", log)


async def try_version(
    contest: Contest,
    submission: Submission,
    config: WorkerConfig,
    open_pool: OpenPool,
    tell_step: Callable[[str], None] = lambda step: None,
) -> None:
    """Build and try a version in the sandbox, and store the verdict.

    Whatever it raises is no fault of the bot, which is still waiting then.
    """
    tell_step(BUILDING)
    try:
        said, refusal = await _build_and_try(contest, submission, config, open_pool, tell_step)
    except BadFolder as error:
        said, refusal = [], str(error)
    said.append(f"Not accepted: {refusal}" if refusal else _ACCEPTED)
    log = for_its_author("\n".join(filter(None, said)))
    await contest.submissions.decide(submission, log, accepted=not refusal)


async def _build_and_try(
    contest: Contest,
    submission: Submission,
    config: WorkerConfig,
    open_pool: OpenPool,
    tell_step: Callable[[str], None],
) -> tuple[list[str], str]:
    """The lines for its author, and why it is refused, if it is."""
    spec = (await contest.unpack(submission)).spec
    assert spec.source is not None
    main, limits = spec.source.recipe.main, config.bot_limits.build_for(spec)
    said, refusal = [f"It starts in {printable(main)}." if main else ""], ""
    try:
        said.append((await prepare(spec.source, limits)).log)
    except BuildFailed as error:
        said.append(error.log)
        refusal = error.reason
    else:
        tell_step(TRIAL)
        async with open_pool(config, 1) as pool:
            trials = await try_out(pool, [spec], contest.file.settings.new_game().seats or 2)
        if trials.left_out:
            raise MissingRuntime(trials.left_out[spec.name])
        if forfeit := trials.forfeits.get(spec.name):
            said += forfeit.log
            refusal = f"it failed its trial game: {forfeit.sentence}"
    said.append(await _unmet_needs(Needs(spec.source, sandbox=limits.sandbox), bool(refusal)))
    return said, refusal


async def _unmet_needs(needs: Needs, has_failed: bool) -> str:
    """What the server lacks, for an author who has only a browser and can install nothing there."""
    if unmet := await needs.unmet_requirements():
        return printable(
            f"Your requirements.txt asks for {', '.join(unmet)}, which this server does not have. "
            "It installs nothing for a bot. Do without that, put the library's folder into your "
            "zip beside your code, or ask your teacher to install it and then hand in again."
        )
    if has_failed and (cause := await needs.shortfall() or await needs.suspicion()):
        return f"This may be why: {cause.partition(';')[0]}. Your teacher can tell you more."
    return ""
