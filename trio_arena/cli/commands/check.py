"""`trio-arena check PROTOCOL -- COMMAND` and `trio-arena check class FILE`."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import trio

from trio_arena.check.subject import MAP_FORMS, PATIENCE, ROLES, START_SECONDS, Subject
from trio_arena.console import options
from trio_arena.console.running import BadInput, Command, run
from trio_arena.net.addresses import address
from trio_arena.text import printable

if TYPE_CHECKING:
    from trio_arena.check.cases import Case

# Most of a case is waiting, so there can be more at once than there are cores.
_JOBS = min(3 * (os.cpu_count() or 1), 12)
_SERVERS = {
    "rooms": "a Battleships rooms server",
    "tictactoe": "a tic-tac-toe server",
    "warfare": "a Warfare server",
    "tournament": "a tournament server",
}


def _output_file(_ctx: click.Context, _param: click.Parameter, path: Path | None) -> Path | None:
    if path is not None and not path.absolute().parent.is_dir():
        raise click.BadParameter(printable(f"there is no folder {path.parent}"))
    return path


def _file_option(flag: str, text: str) -> options.Decorator[Any]:
    kind = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option(flag, type=kind, callback=_output_file, metavar="FILE", help=text)


def _above_zero(_ctx: click.Context, _param: click.Parameter, seconds: float) -> float:
    if not seconds:
        raise click.BadParameter("it must be above 0")
    return seconds


def _host_and_port(
    _ctx: click.Context, _param: click.Parameter, text: str | None
) -> tuple[str, int] | None:
    if text is None:
        return None
    host, _, port = text.rpartition(":")
    if not host or "/" in host or not port.isascii() or not port.isdigit():
        raise click.BadParameter("write it as HOST:PORT, as in 127.0.0.1:8080")
    return host.strip("[]"), click.IntRange(1, 65535)(port)


def _words(_ctx: click.Context, _param: click.Parameter, text: str | None) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text or ""))
    except ValueError as error:
        raise click.BadParameter(str(error).lower()) from None


_shared_options = options.together(
    click.option(
        "--case", "wanted", multiple=True, metavar="ID", help="Only this case; repeatable."
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the report as JSON."),
    _file_option("--junit", "Write a JUnit XML report."),
    click.option(
        "--jobs", type=click.IntRange(min=1), default=_JOBS, help="How many cases run at once."
    ),
)
_program_options = options.together(
    click.option("--list", "only_list", is_flag=True, help="List the cases, and run nothing."),
    _shared_options,
    _file_option("--html", "Write the report as a page."),
    click.option(
        "--patience",
        type=options.SECONDS,
        default=PATIENCE,
        callback=_above_zero,
        help="How long a message that is due may take.",
    ),
    click.option(
        "--start-seconds",
        type=options.SECONDS,
        default=START_SECONDS,
        callback=_above_zero,
        help="How long the program may take to start.",
    ),
    click.argument("words", metavar="-- COMMAND...", nargs=-1),
)


@click.group("check")
def command() -> None:
    """Tell where a program breaks one of the protocols.

    The exit code is 0 if no case fails, 1 if any does, and 2 if the program cannot be started.
    """


@command.command("p2p", cls=Command)
@click.option("--role", type=click.Choice(["both", *ROLES]), default="both", help="What to check.")
@click.option(
    "--map-form", type=click.Choice(MAP_FORMS), default="grid", help="Ten lines, or one line."
)
@click.option("--client-args", metavar="ARGS", callback=_words, help="Added in the client role.")
@click.option("--type-shots", is_flag=True, help="Type the program's shots on its stdin.")
@_program_options
def p2p(*, role: str, **given: Any) -> None:
    """Check a peer-to-peer Battleships program.

    COMMAND is started afresh for each case, with {mode}, {port}, {map} and {host} filled in. If it
    has none of the first three, `-mode {mode} -port {port} -map {map}` is added.
    """
    _check_program("p2p", roles=ROLES if role == "both" else (role,), **given)


def _add_server_command(protocol: str, what: str) -> None:
    text = f"Check {what}.\n\nCOMMAND is started afresh for each case, with {{port}} filled in."

    @command.command(protocol, cls=Command, help=text)
    @click.option(
        "--connect",
        "running_at",
        metavar="HOST:PORT",
        callback=_host_and_port,
        help="Check a server that is already running, in place of a command.",
    )
    @_program_options
    def check_server(**given: Any) -> None:
        _check_program(protocol, **given)


for _protocol, _what in _SERVERS.items():
    _add_server_command(_protocol, _what)


def _check_program(
    protocol: str,
    *,
    words: tuple[str, ...],
    only_list: bool,
    wanted: tuple[str, ...],
    as_json: bool,
    junit: Path | None,
    html: Path | None,
    jobs: int,
    **settings: Any,
) -> None:
    from trio_arena.check import exports, pages
    from trio_arena.check.results import Report
    from trio_arena.check.runner import check
    from trio_arena.check.suites import SUITES
    from trio_arena.cli import check_output

    cases, subject = _select(protocol, wanted), Subject(command=words, **settings)
    if only_list:
        return check_output.print_cases(cases)
    if words and subject.running_at:
        raise click.UsageError("give a command or --connect, not both")
    if not words and not subject.running_at:
        raise click.UsageError("give the program's command after --")
    name = printable(address(*subject.running_at) if subject.running_at else shlex.join(words))

    async def main() -> Report:
        with check_output.progress(len(cases)) as advance:
            limiter = trio.CapacityLimiter(jobs)
            return await check(
                SUITES[protocol], subject, name=name, cases=cases, jobs=limiter, on_result=advance
            )

    report = run(main)
    _write(junit, lambda: exports.to_junit(report))
    _write(html, lambda: pages.program_page(report))
    if as_json:
        click.echo(exports.to_json(report), nl=False)
    if report.not_started:
        cannot = "reach the server" if subject.running_at else "start the program"
        raise BadInput(f"could not {cannot}. {report.not_started}")
    if not as_json:
        check_output.print_report(report, in_full=bool(wanted))
    raise click.exceptions.Exit(int(report.failed))


@command.command("class", cls=Command)
@click.argument("file", type=Path)
@click.option("--duel", is_flag=True, help="Also have p2p programs play each other.")
@click.option("--seed", type=int, default=0, help="Draws the maps for --duel.")
@_shared_options
@_file_option("--csv", "The table as CSV.  [default: NAME-results.csv beside FILE]")
@_file_option("--html", "The table as a page.  [default: NAME-results.html beside FILE]")
def whole_class(
    *,
    file: Path,
    duel: bool,
    seed: int,
    wanted: tuple[str, ...],
    as_json: bool,
    junit: Path | None,
    jobs: int,
    csv: Path | None,
    html: Path | None,
) -> None:
    """Check every program that a TOML file lists.

    \b
        protocol = "p2p"
        [[program]]
        name = "Ann"
        command = "java -jar ann.jar -mode {mode} -port {port} -map {map}"
    """
    from trio_arena.check import exports, pages
    from trio_arena.check.classroom import check_class
    from trio_arena.check.results import ClassReport
    from trio_arena.check.roster import BadRoster, read_roster
    from trio_arena.cli import check_output

    try:
        roster = read_roster(file)
    except BadRoster as error:
        raise BadInput(str(error)) from None
    if duel and (roster.protocol != "p2p" or len(roster.subjects) < 2):
        raise click.UsageError("--duel needs two or more p2p programs")
    cases, count = _select(roster.protocol, wanted), len(roster.subjects)
    if csv is None and html is None:
        csv, html = (file.with_name(f"{file.stem}-results.{kind}") for kind in ("csv", "html"))

    async def main() -> ClassReport:
        with check_output.progress(count * len(cases) + duel * count * (count - 1)) as advance:
            return await check_class(
                roster,
                cases=cases,
                jobs=trio.CapacityLimiter(jobs),
                duel_seed=seed if duel else None,
                on_result=advance,
            )

    results = run(main)
    if as_json:
        click.echo(exports.to_json(results), nl=False)
    else:
        check_output.print_class(results)
    _write(csv, lambda: exports.to_csv(results))
    _write(html, lambda: pages.class_page(results))
    _write(junit, lambda: exports.to_junit(*results.reports))
    raise click.exceptions.Exit(int(results.failed))


def _select(protocol: str, wanted: tuple[str, ...]) -> "list[Case[Any]]":
    from trio_arena.check.cases import UnknownCase
    from trio_arena.check.suites import SUITES

    try:
        return SUITES[protocol].select(wanted)
    except UnknownCase as error:
        raise click.BadParameter(str(error), param_hint="--case") from None


def _write(path: Path | None, render: Callable[[], str]) -> None:
    if path is not None:
        path.write_text(render(), "utf-8")
        click.echo(printable(f"wrote {path}"), err=True)
