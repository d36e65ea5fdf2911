"""What `match`, `solo` and `league` share: flags, the progress bar, and telling of forfeits."""

import io
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from typing import Any

import click

from trio_arena.engine.checks import warning_about
from trio_arena.engine.options import GameMaker
from trio_arena.leagues.matches import NeverAnswered
from trio_arena.programs.cores import usable_cores
from trio_arena.programs.faults import NoSandbox
from trio_arena.referee.limits import BotLimits
from trio_arena.referee.orders import Outcome
from trio_arena.terminal import options
from trio_arena.terminal.printing import progress_bar
from trio_arena.terminal.running import INTERRUPTED, run

GAME_COUNT = click.IntRange(1, 10**9)

jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    default=usable_cores,
    show_default="all cores",
    help="How many games to play at once.",
)
seed_option = click.option("--seed", type=int, help="Makes the run repeatable.  [default: random]")
sandbox_option = click.option(
    "--sandbox/--no-sandbox",
    default=None,
    help="Whether programs and their builds run in a sandbox.  [default: the file's, or else yes]",
)
skip_broken_option = click.option(
    "--skip-broken", is_flag=True, help="Go on without bots that fail their trial games."
)
verbose_option = click.option(
    "-v", "--verbose", is_flag=True, help="Show the bots' logs as they come."
)


def bot_limit_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the limits on outside bots. The command gets them as `bot_limits`."""
    usual = BotLimits()

    @options.together(
        click.option(
            "--move-seconds",
            type=options.SECONDS,
            default=usual.move_seconds,
            help="An outside bot's time for each move; 0 turns the clock off.",
        ),
        click.option(
            "--start-seconds",
            type=options.SECONDS,
            default=usual.start_seconds,
            help="Extra time for a program to start.",
        ),
        click.option(
            "--memory-mb",
            type=click.IntRange(min=0),
            default=usual.memory_mb,
            help="An outside bot's memory; 0 is no limit.",
        ),
        click.option(
            "--sandbox",
            is_flag=True,
            help="Run outside bots and their builds in a sandbox, on Linux.",
        ),
    )
    @wraps(command)
    def with_limits(**given: Any) -> None:
        names = ("move_seconds", "start_seconds", "memory_mb")
        limits = BotLimits(**{name: given.pop(name) for name in names})
        command(bot_limits=limits.with_build(sandbox=given.pop("sandbox")), **given)

    result: Callable[..., None] = with_limits
    return result


def warn_about(rules: GameMaker) -> None:
    """Say so if a short check finds a mistake in a game of the user's own."""
    with redirect_stdout(io.StringIO()):  # the game's own prints would spoil --json
        warning = warning_about(rules)
    if warning is not None:
        click.echo(warning, err=True)


def run_then_report(
    play: Callable[[], Awaitable[None]], report: Callable[[], None], *, even_if_silent: bool = False
) -> None:
    """Report what was played, also after Ctrl-C, and `even_if_silent` after `NeverAnswered`."""
    try:
        run(play)
    except NeverAnswered:
        if even_if_silent:
            report()
        raise
    except click.exceptions.Exit as stop:
        if stop.exit_code == INTERRUPTED:
            click.echo("Stopped early.", err=True)
            report()
        raise
    report()


@contextmanager
def counting_games(
    total: int, done: int = 0, *, shown: bool = True
) -> Iterator[Callable[[Sequence[Outcome]], None]]:
    """Yield a function that adds finished games to a progress bar."""
    forfeits = 0

    def count(outcomes: Sequence[Outcome]) -> None:
        nonlocal forfeits
        forfeits += sum(bool(outcome.forfeits) for outcome in outcomes)
        advance(len(outcomes), f"{forfeits:,} forfeited" if forfeits else "")

    with progress_bar(total, "games are played", done, shown=shown) as advance:
        yield count


@contextmanager
def naming_both_ways() -> Iterator[None]:
    """For a command that uses the sandbox by default: say how to go on where there is none."""
    try:
        yield
    except NoSandbox as error:
        other = "pass --no-sandbox, and the programs then run with all your rights"
        raise NoSandbox(f"{error}. Or, if you trust them, {other}") from None
