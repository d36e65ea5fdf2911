"""Running a league to its end: the trial games, leaving out what is broken, and the rest."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager

import attrs

from trio_arena.leagues.league_file import League
from trio_arena.leagues.results import LeagueResults
from trio_arena.leagues.season import Season
from trio_arena.leagues.trials import try_out
from trio_arena.programs.faults import BadProgram
from trio_arena.ranking.report import Dropped, Report
from trio_arena.ranking.schedule import SWISS
from trio_arena.referee.faults import Cause
from trio_arena.referee.orders import Outcome, Progress, WorkerConfig
from trio_arena.referee.pool import BotsLeftOut, OpenPool, Pool
from trio_arena.text import printable


@attrs.frozen(kw_only=True)
class Run:
    """Where one command plays its games, and how it tells its user of them."""

    open_pool: OpenPool
    jobs: int
    skip_broken: bool = False
    verbose: bool = False
    say: Callable[[str], None]
    #: Given how many games there are and how many are played, gives what counts further ones.
    counting: Callable[[int, int], AbstractContextManager[Callable[[Sequence[Outcome]], None]]]


async def play_season(
    results: LeagueResults,
    config: Callable[[], Awaitable[WorkerConfig]],
    run: Run,
    *,
    dropped: Sequence[Dropped] = (),
    publish: bool = True,
) -> Report:
    """Play what is missing of a league, after trial games, and return its final report.

    A bot that fails its trial, or that cannot be run later on, stops the league unless the run is
    to `skip_broken`. `dropped` are left out from the start. `config` is called only if there are
    games to play. With `publish`, the table is stored as it grows.
    """
    league = results.league
    table = await Season(results, dropped).table()
    if not table.due:
        await results.mark_counted(table.counted)
        run.say(f"All {table.report.games_played:,} games were played earlier.")
        return table.report
    # Any bot may play in a later round of a Swiss league.
    due = {each for pairing, _ in table.due for each in pairing.entrants}
    specs = [each.spec for each in league.entrants if each in due or league.format == SWISS]
    async with run.open_pool(await config(), run.jobs) as pool:
        trials = await try_out(pool, specs, league.settings.new_game().seats or 2)
        for name, forfeit in trials.forfeits.items():
            run.say(forfeit.told(f"{name} failed its trial game"))
        for name, reason in trials.left_out.items():
            run.say(printable(f"{name} cannot be run: {reason}"))
        broken = {name: each.sentence for name, each in trials.forfeits.items()} | trials.left_out
        while True:
            try:
                dropped = [*dropped, *_drop(league, broken, len(dropped), run)]
            except BadProgram:
                if publish:
                    await _publish_stop(results, dropped, tuple(broken))
                raise
            try:
                return await _play(Season(results, dropped), pool, run, publish=publish)
            except BotsLeftOut as error:
                run.say(printable(f"{error}. No game was counted against a bot for that."))
                broken = error.reasons


async def _publish_stop(
    results: LeagueResults, dropped: Sequence[Dropped], broken: tuple[str, ...]
) -> None:
    table = await Season(results, dropped).table()
    await results.mark_counted(table.counted)
    await results.publish(attrs.evolve(table.report, stopped_by=broken), finished=False)


def _drop(league: League, broken: dict[str, str], gone: int, run: Run) -> list[Dropped]:
    """Those that the league goes on without. Raises `BadProgram` if it must stop instead."""
    if names := printable(", ".join(broken)):
        if len(league.entrants) - gone - len(broken) < 2 or league.challenger in broken:
            raise BadProgram(f"the league cannot be played without mending {names}")
        if not run.skip_broken:
            raise BadProgram(
                f"mend {names}, or what this machine lacks, and run it again. Or pass "
                "--skip-broken to leave out what is broken"
            )
        run.say(f"Going on without {names}.")
    if league.settings.confidential:  # a reason may quote the bot, and the report is public
        return [Dropped(name, "it failed its trial, or could not be run") for name in broken]
    return [Dropped(name, reason) for name, reason in broken.items()]


async def _play(season: Season, pool: Pool, run: Run, *, publish: bool) -> Report:
    table = await season.table()
    played, planned = table.report.games_played, table.report.games_planned
    earlier = f"; {played:,} were played earlier" if played else ""
    run.say(f"Playing {planned - played:,} of {planned:,} games{earlier}.")
    told: set[tuple[str, Cause]] = set()
    with run.counting(planned, played) as advance:

        def tell(names: Sequence[str], progress: Progress) -> None:
            advance(progress.outcomes)
            for outcome in progress.outcomes:
                for forfeit in outcome.forfeits:
                    others = outcome.by_seat(names)
                    if (loser := others.pop(forfeit.seat), forfeit.cause) not in told:
                        told.add((loser, forfeit.cause))
                        opening = f"{loser} forfeited a game against {', '.join(others)}"
                        run.say(forfeit.told(opening))

        return (await season.play(pool, table, tell, publish=publish)).report
