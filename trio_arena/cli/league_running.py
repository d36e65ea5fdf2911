"""Running a league from a command, with its progress on stderr and its results on stdout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from trio_arena.cli import playing
from trio_arena.cli.machines import Machines
from trio_arena.console import reports
from trio_arena.console.printing import say
from trio_arena.console.running import BadInput, Failure
from trio_arena.contest import pool
from trio_arena.contest.entrants import Entrant, config_for
from trio_arena.contest.league_file import League
from trio_arena.contest.league_results import open_results
from trio_arena.contest.leagues import LeagueTable, Season, try_out
from trio_arena.contest.orders import Progress
from trio_arena.contest.referee import Forfeit
from trio_arena.programs.faults import Cause
from trio_arena.ranking.report import Dropped, Report
from trio_arena.store.store import Store
from trio_arena.text import printable

results_option = click.option(
    "--results",
    type=reports.RESULTS_FILE,
    multiple=True,
    metavar="FILE",
    help="Write the final table to a .csv or .json file. May be repeated.",
)


async def run_league(
    league: League,
    store: Store | None,
    *,
    jobs: int,
    fresh: bool = False,
    skip_broken: bool = False,
    trials: bool = True,
    verbose: bool = False,
    open_pool: pool.OpenPool = pool.open_pool,
) -> Report:
    """Play what is missing of `league`, and publish and return its final report.

    With `trials`, each bot first plays a trial game. A failure there raises `BadInput`, unless
    `skip_broken` is set and the league can be played without that bot.
    """
    results = await open_results(league, store, fresh=fresh)
    if results.marks and (opaque := ", ".join(e.name for e in league.entrants if e.opaque)):
        say(f"A change to {opaque} would go unnoticed: list the code under `files`.")
    season = Season(results)
    table = await season.table()
    if table.due:
        # A league's file may hold its seed, from which the dice follow.
        hidden = [Path(league.key), *([store.path.parent] if store else [])]
        config = await config_for(
            league.settings, league.entrants, hidden, keep_moves=store is not None, verbose=verbose
        )
        async with open_pool(config, jobs, league.settings.folder) as opened:
            if trials and (dropped := await _admit(opened, league, skip_broken)):
                season = Season(results, dropped)
                table = await season.table()
            table = await _play(season, table, opened, verbose)
    else:
        say(f"All {table.report.games_played:,} games were played earlier.")
    await results.publish(table.report)
    return table.report


@contextmanager
def if_cut_short(advice: str) -> Iterator[None]:
    """Add `advice` to what is said when a signal, or a lost cluster, stops the block."""
    try:
        yield
    except click.exceptions.Exit:
        say(f"Stopped. {advice}".rstrip())
        raise
    except pool.Unreachable as error:
        raise Failure(f"{error}. {advice}".rstrip()) from None


def show_results(
    report: Report, heading: str, files: Sequence[Path], machines: Machines, *, as_json: bool
) -> None:
    """Write `report` to `files`, and print it even if one of them cannot be written."""
    try:
        reports.export_all(report, files)
    finally:
        if as_json:
            click.echo(reports.to_json(report, machines.fields()), nl=False)
        else:
            click.echo(printable(heading) + "\n")
            reports.print_report(report)
            machines.print_table()


async def _admit(opened: pool.Pool, league: League, skip_broken: bool) -> list[Dropped]:
    """Return the bots that the league goes on without."""

    def tell(entrant: Entrant, forfeit: Forfeit) -> None:
        say(playing.forfeit_lines(f"{entrant.name} failed its trial game", forfeit))

    failed = await try_out(opened, league.entrants, tell)
    names = [entrant.name for entrant in failed]
    if broken := ", ".join(names):
        if len(league.entrants) - len(names) < 2 or league.challenger in names:
            raise BadInput(f"the league cannot be played without mending {broken}")
        if not skip_broken:
            raise BadInput(
                f"mend or remove {broken}, or pass --skip-broken to leave out what is broken"
            )
        say(f"Going on without {broken}.")
    return [Dropped(entrant.name, forfeit.sentence) for entrant, forfeit in failed.items()]


async def _play(
    season: Season, table: LeagueTable, opened: pool.Pool, verbose: bool
) -> LeagueTable:
    played, planned = table.report.games_played, table.report.games_planned
    earlier = f"; {played:,} were played earlier" if played else ""
    say(f"Playing {planned - played:,} of {planned:,} games{earlier}.")
    told: set[tuple[str, Cause]] = set()
    pondering: set[str] = set()
    with playing.progress_bar(planned, played, shown=not verbose) as advance:

        def tell(names: Sequence[str], progress: Progress) -> None:
            advance(progress.outcomes)
            for name in {names[bot] for bot in progress.pondering} - pondering:
                pondering.add(name)
                say(playing.describe_pondering(name))
            for outcome in progress.outcomes:
                for forfeit in outcome.forfeits:
                    others = outcome.by_seat(names)
                    if (loser := others.pop(forfeit.seat), forfeit.cause) not in told:
                        told.add((loser, forfeit.cause))
                        opening = f"{loser} forfeited a game against {', '.join(others)}"
                        say(playing.forfeit_lines(opening, forfeit))

        return await season.play(opened, table, tell)
