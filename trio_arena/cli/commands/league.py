"""`trio-arena league FILE.toml`."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import click

from trio_arena.cli import playing
from trio_arena.console import options, reports
from trio_arena.console.running import BadInput, run
from trio_arena.contest.league_file import Entrant, League, read_league
from trio_arena.contest.league_results import open_results
from trio_arena.contest.leagues import LeagueTable, Season, config_for, try_out
from trio_arena.contest.orders import Progress
from trio_arena.contest.pool import Pool, open_pool
from trio_arena.contest.referee import Forfeit
from trio_arena.programs.faults import Cause
from trio_arena.server.logs import set_up_logging
from trio_arena.store.database import default_folder
from trio_arena.store.store import open_store
from trio_arena.text import printable


@click.command("league")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.toml")
@playing.jobs_option
@options.data_option
@options.no_store_option
@click.option("--fresh", is_flag=True, help="Start anew instead of resuming.")
@click.option("--skip-broken", is_flag=True, help="Go on without bots that fail their trial game.")
@click.option(
    "--results",
    type=reports.RESULTS_FILE,
    multiple=True,
    metavar="FILE",
    help="Write the table to a .csv or .json file. May be repeated.",
)
@playing.json_option
@playing.verbose_option
def command(
    *,
    file: Path,
    jobs: int,
    data: Path | None,
    no_store: bool,
    fresh: bool,
    skip_broken: bool,
    results: tuple[Path, ...],
    as_json: bool,
    verbose: bool,
) -> None:
    """Play a league of bots, and rate them. Running it again plays only what is missing."""
    set_up_logging(verbose)
    league = read_league(file)

    async def play() -> LeagueTable:
        async with nullcontext() if no_store else open_store(data or default_folder()) as store:
            stored = await open_results(league, store, fresh=fresh)
            if stored.marks and (opaque := ", ".join(e.name for e in league.entrants if e.opaque)):
                _say(f"A change to {opaque} would go unnoticed: list the code under `files`.")
            season = Season(stored, league.entrants)
            if season.table().due:
                config = config_for(stored, verbose=verbose)
                async with open_pool(config, jobs, league.path.parent) as pool:
                    season = Season(stored, await _admit(pool, league, skip_broken))
                    await _play(season, pool, verbose)
            else:
                _say(f"All {season.table().report.games_played:,} games were played earlier.")
            table = season.table()
            await stored.publish(table.report)
            return table

    try:
        table = run(play)
    except click.exceptions.Exit:
        _say(
            "Stopped."
            if no_store
            else f"Stopped. Run it again{' without --fresh' * fresh} to go on."
        )
        raise
    if as_json:
        click.echo(reports.to_json(table.report), nl=False)
    else:
        _print(league, table)
    for path in results:
        reports.export(table.report, path)


def _say(text: str) -> None:
    click.echo(text, file=sys.stderr)  # the stream of the moment, which a progress bar replaces


async def _admit(pool: Pool, league: League, skip_broken: bool) -> list[Entrant]:
    def tell(entrant: Entrant, forfeit: Forfeit) -> None:
        _say(playing.forfeit_lines(f"{entrant.name} failed its trial game", forfeit))

    sound = await try_out(pool, league.entrants, tell)
    if broken := ", ".join(entrant.name for entrant in league.entrants if entrant not in sound):
        if len(sound) < 2 or league.challenger not in (None, *(entrant.name for entrant in sound)):
            raise BadInput(f"the league cannot be played without mending {broken}")
        if not skip_broken:
            raise BadInput(
                f"mend or remove {broken}, or pass --skip-broken to leave out what is broken"
            )
        _say(f"Going on without {broken}.")
    return sound


async def _play(season: Season, pool: Pool, verbose: bool) -> None:
    report = season.table().report
    played, planned = report.games_played, report.games_planned
    earlier = f"; {played:,} were played earlier" if played else ""
    _say(f"Playing {planned - played:,} of {planned:,} games{earlier}.")
    told: set[tuple[str, Cause]] = set()
    with playing.progress_bar(planned, played, shown=not verbose) as advance:

        def tell(names: Sequence[str], progress: Progress) -> None:
            advance(progress.outcomes)
            for outcome in progress.outcomes:
                if (forfeit := outcome.forfeit) is not None:
                    loser = outcome.bot_in(forfeit.seat)
                    if (names[loser], forfeit.cause) not in told:
                        told.add((names[loser], forfeit.cause))
                        opening = f"{names[loser]} forfeited a game against {names[1 - loser]}"
                        _say(playing.forfeit_lines(opening, forfeit))

        await season.play(pool, tell)


def _print(league: League, table: LeagueTable) -> None:
    report = table.report
    heading = f"{league.title}: {report.game}, {report.format}, {report.games_played:,} games"
    click.echo(printable(heading) + "\n")
    reports.print_report(report)
    if table.forfeits:
        counts = (f"{name} {count:,}" for name, count in table.forfeits.most_common())
        click.echo(f"\nForfeits: {', '.join(counts)}")
