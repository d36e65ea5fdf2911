"""`trio-arena league FILE.toml`."""

from contextlib import nullcontext
from pathlib import Path

import click

from trio_arena.cli import playing
from trio_arena.cli.league_running import run_league, say
from trio_arena.cli.machines import Machines, cluster_option
from trio_arena.console import options, reports
from trio_arena.console.running import Failure, run
from trio_arena.contest.league_file import read_league
from trio_arena.contest.pool import Unreachable
from trio_arena.ranking.report import Report
from trio_arena.server.logs import set_up_logging
from trio_arena.store.database import default_folder
from trio_arena.store.store import open_store
from trio_arena.text import printable


@click.command("league")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.toml")
@options.game_options_option
@playing.jobs_option
@cluster_option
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
@playing.sandbox_option
@playing.json_option
@playing.verbose_option
def command(
    *,
    file: Path,
    game_options: dict[str, str],
    machines: Machines,
    data: Path | None,
    no_store: bool,
    fresh: bool,
    skip_broken: bool,
    results: tuple[Path, ...],
    sandbox: bool,
    as_json: bool,
    verbose: bool,
) -> None:
    """Play a league of bots, and rate them. Running it again plays only what is missing."""
    set_up_logging(verbose)
    league = read_league(file, game_options, sandbox=sandbox)
    playing.warn_about(league.settings.rules)

    async def play() -> Report:
        storing = nullcontext() if no_store else open_store(data or default_folder())
        async with machines.open() as open_pool, storing as store:
            return await run_league(
                league,
                store,
                jobs=machines.jobs,
                fresh=fresh,
                skip_broken=skip_broken,
                verbose=verbose,
                open_pool=open_pool,
            )

    again = f" Run it again{' without --fresh' * fresh} to go on." * (not no_store)
    try:
        report = run(play)
    except click.exceptions.Exit:
        say("Stopped." + again)
        raise
    except Unreachable as error:
        raise Failure(f"{error}.{again}") from None
    try:
        reports.export_all(report, results)
    finally:
        if as_json:
            click.echo(reports.to_json(report, machines.fields()), nl=False)
        else:
            games = f"{report.games_played:,} games"
            click.echo(printable(f"{league.title}: {report.game}, {report.format}, {games}") + "\n")
            reports.print_report(report)
            machines.print_table()
