"""`trio-arena match GAME A B`."""

from collections.abc import Sequence

import click
import trio

from trio_arena.cli import match_report, playing
from trio_arena.console import options
from trio_arena.console.running import Failure
from trio_arena.console.screen import Screen
from trio_arena.contest.matches import MatchTotals, play_match
from trio_arena.contest.orders import Outcome, WorkerConfig
from trio_arena.contest.pool import Series
from trio_arena.engine.game import AnyGame
from trio_arena.engine.session import Session
from trio_arena.games.catalog import whole_game
from trio_arena.programs.game_loading import load_game
from trio_arena.programs.referee_side import BotLimits
from trio_arena.programs.specs import read_spec
from trio_arena.ranking.scores import Sprt
from trio_arena.server.logs import set_up_logging
from trio_arena.text import printable

_USUAL_GAMES = 200
_WATCHED_GAMES = 2
_MOST_SPRT_GAMES = 100_000
_WIDEST_ELO = 2000
# A long game is shown faster, so that each takes about this long.
_WATCH_SECONDS = 12
_SLOWEST_PACE = 0.5


def _read_sprt(_ctx: click.Context, _param: click.Parameter, text: str | None) -> Sprt | None:
    if text is None:
        return None
    try:
        elo0, elo1 = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter("give two Elo differences, as in 0,20") from None
    if not -_WIDEST_ELO <= elo0 < elo1 <= _WIDEST_ELO:
        raise click.BadParameter(f"ELO0 must be below ELO1, and both within ±{_WIDEST_ELO}")
    return Sprt(elo0, elo1)


@click.command("match")
@click.argument("game")
@click.argument("a")
@click.argument("b")
@click.option(
    "--games",
    "-n",
    type=playing.GAME_COUNT,
    help=f"How many games to play.  [default: {_USUAL_GAMES}; {_WATCHED_GAMES} with --watch; "
    f"at most {_MOST_SPRT_GAMES} with --sprt]",
)
@playing.seed_option
@playing.jobs_option
@click.option(
    "--sprt",
    metavar="ELO0,ELO1",
    callback=_read_sprt,
    help="Stop as soon as it is known which of these A's lead is nearer to.",
)
@click.option("--watch", is_flag=True, help="Show the boards.")
@options.pace_option
@playing.json_option
@playing.bot_limit_options
@playing.verbose_option
def command(
    *,
    game: str,
    a: str,
    b: str,
    games: int | None,
    seed: int,
    jobs: int,
    sprt: Sprt | None,
    watch: bool,
    pace: float | None,
    as_json: bool,
    bot_limits: BotLimits,
    verbose: bool,
) -> None:
    """Play two bots against each other, and say which is stronger.

    GAME is a built-in game or FILE.py:CLASS. A and B are each a built-in bot, FILE.py:CLASS or
    cmd:COMMAND. `trio-arena bots` lists what is built in.
    """
    if watch and as_json:
        raise click.UsageError("--watch and --json both need stdout, so choose one")
    set_up_logging(verbose)
    new_game = load_game(game)
    rules = new_game()
    names = [f"A: {read_spec(a, rules).name}", f"B: {read_spec(b, rules).name}"]
    games = games or (_MOST_SPRT_GAMES if sprt else _WATCHED_GAMES if watch else _USUAL_GAMES)
    config = WorkerConfig(game=game, bot_limits=bot_limits, keep_moves=watch, verbose=verbose)
    series, totals = Series((a, b), str(seed), range(games)), MatchTotals(sprt)

    async def play() -> None:
        with playing.progress_bar(games, shown=not (watch or verbose)) as advance:

            async def show(outcomes: list[Outcome]) -> None:
                advance(outcomes)
                for outcome in outcomes if watch else ():
                    await _watch(new_game(), names, outcome, pace)

            await play_match(config, series, totals, jobs=1 if watch else jobs, show=show)

    def report() -> None:
        if totals.games and totals.games == totals.aborted:
            raise Failure(f"all {totals.games:,} games were aborted by their rules, so none counts")
        if totals.games and as_json:
            playing.echo_json(match_report.as_json(rules.name, (a, b), seed, totals))
        elif totals.games:
            click.echo(match_report.as_text(rules.name, (a, b), seed, totals))

    playing.run_then_report(play, report)


async def _watch(game: AnyGame, names: Sequence[str], outcome: Outcome, pace: float | None) -> None:
    seated = [names[outcome.bot_in(seat)] for seat in (0, 1)]
    heading = printable(f"Game {outcome.number + 1}: {seated[0]} moves first against {seated[1]}")
    screen = Screen()
    pause = screen.pace(pace, min(_WATCH_SECONDS / max(outcome.move_count, 1), _SLOWEST_PACE))
    for _ in Session(game).replay(outcome.moves or ()):
        screen.show(f"{heading}\n{whole_game(game, seated)}")
        await trio.sleep(pause)
    ending = printable(outcome.result.describe(seated))
    screen.show(f"{heading}\n{whole_game(game, seated)}\nResult: {ending}\n", last=True)
