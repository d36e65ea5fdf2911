"""`trio-arena league FILE.toml`."""

from contextlib import nullcontext
from pathlib import Path

import click

from trio_arena.cli import playing
from trio_arena.cli.league_running import if_cut_short, results_option, run_league, show_results
from trio_arena.cli.machines import Machines, cluster_option
from trio_arena.console import options
from trio_arena.console.running import run
from trio_arena.contest.league_file import read_league
from trio_arena.ranking.report import Report
from trio_arena.server.logs import set_up_logging
from trio_arena.store.database import default_folder
from trio_arena.store.store import open_store


@click.command("league")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.toml")
@options.game_options_option
@playing.jobs_option
@cluster_option
@options.data_option
@options.no_store_option
@click.option("--fresh", is_flag=True, help="Start anew instead of resuming.")
@click.option("--skip-broken", is_flag=True, help="Go on without bots that fail their trial game.")
@results_option
@playing.sandbox_option
@options.json_option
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

    with if_cut_short("" if no_store else f"Run it again{' without --fresh' * fresh} to go on."):
        report = run(play)
    heading = f"{league.title}: {report.game}, {report.format}, {report.games_played:,} games"
    show_results(report, heading, results, machines, as_json=as_json)
