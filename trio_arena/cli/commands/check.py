"""`trio-arena check PROTOCOL -- COMMAND` and `trio-arena check class FILE`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trio_arena.check.subject import (
    LONGEST_SECONDS,
    MAP_FORMS,
    PATIENCE,
    ROLES,
    START_SECONDS,
    Subject,
)
from trio_arena.cli import playing
from trio_arena.cli.league_running import if_cut_short
from trio_arena.cli.machines import Machines, cluster_option
from trio_arena.net.addresses import address, reachable, split_address
from trio_arena.programs.commands import join_command, split_command
from trio_arena.programs.cores import core_share
from trio_arena.terminal import options
from trio_arena.terminal.printing import progress_bar
from trio_arena.terminal.running import BadInput, Command, run
from trio_arena.text import first_words, printable

if TYPE_CHECKING:
    from trio_arena.check.cases import Case
    from trio_arena.check.classroom import ClassRun
    from trio_arena.check.results import ClassReport, Duel, Report

_SERVERS = {
    "rooms": "a Battleships rooms server",
    "tictactoe": "a tic-tac-toe server",
    "warfare": "a Warfare server",
    "tournament": "a tournament server",
}
# What a flag writes, and a word near the start by which an earlier one is known and replaced.
_REPORTS = {
    "csv": ("table of marks", "started"),
    "html": ("page", "doctype"),
    "junit": ("XML report", "xml"),
}


def _usual_jobs() -> int:
    # Most of a case is waiting, so there can be more at once than there are cores.
    return min(max(int(3 * core_share()), 1), 12)


def _output_file(_ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path is not None and not path.absolute().parent.is_dir():
        raise click.BadParameter(printable(f"there is no folder {path.parent}"))
    if path is not None and param.name in _REPORTS:
        kind, word = _REPORTS[param.name]
        if (found := first_words(path)) and word not in found:
            raise click.BadParameter(printable(f"{path} is there already, and is no {kind}"))
    return path


def _file_option(flag: str, text: str) -> options.Decorator[Any]:
    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option(flag, type=kind, callback=_output_file, metavar="FILE", help=text)


def _above_zero(_ctx: click.Context, _param: click.Parameter, seconds: float) -> float:
    if not 0 < seconds <= LONGEST_SECONDS:
        raise click.BadParameter(f"it must be above 0, and at most {LONGEST_SECONDS}")
    return seconds


def _host_and_port(
    _ctx: click.Context, _param: click.Parameter, text: str | None
) -> tuple[str, int] | None:
    if text is None:
        return None
    try:
        host, port = split_address(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    if not port:
        raise click.BadParameter("write it as HOST:PORT, as in 127.0.0.1:8080")
    return reachable(host), port


def _words(_ctx: click.Context, _param: click.Parameter, text: str | None) -> tuple[str, ...]:
    try:
        return split_command(text or "")
    except ValueError as error:
        raise click.BadParameter(str(error).lower()) from None


def _weights(
    _ctx: click.Context, _param: click.Parameter, texts: tuple[str, ...]
) -> list[tuple[str, float]]:
    try:
        return [(key, float(weight)) for key, weight in (text.split("=") for text in texts)]
    except ValueError:
        raise click.BadParameter("write it as CASE=WEIGHT, as in 14=2 or 29-37=0.5") from None


_shared_options = options.together(
    click.option(
        "--case",
        "wanted",
        multiple=True,
        metavar="ID",
        help="Only these cases, as in 14 or 1-5,8.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the report as JSON."),
    _file_option("--junit", "Write a JUnit XML report."),
    _file_option("--gradescope", "Write Gradescope's results.json."),
    click.option(
        "--jobs",
        type=click.IntRange(min=1),
        default=_usual_jobs,
        show_default="three for each core",
        help="How many cases run at once.",
    ),
)
_program_options = options.together(
    click.option("--list", "only_list", is_flag=True, help="List the cases, and run nothing."),
    _shared_options,
    click.option("--sandbox", is_flag=True, help="Build and run the program in a sandbox."),
    _file_option("--html", "Write the report as a page."),
    click.option(
        "--folder",
        "directory",
        type=click.Path(exists=True, resolve_path=True, path_type=Path),
        help="The program's folder. With no COMMAND, it is built and run as its files suggest.",
    ),
    click.option("--build", default="", metavar="LINE", help="Run this first, on a copy of it."),
    click.option(
        "--weight",
        "weights",
        multiple=True,
        metavar="CASE=N",
        callback=_weights,
        help="What a case counts in the score; repeatable.",
    ),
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
    "--map-form", type=click.Choice(MAP_FORMS), help="Ten lines, or one.  [default: find out]"
)
@click.option("--server-command", metavar="LINE", callback=_words, help="For COMMAND, as server.")
@click.option("--client-command", metavar="LINE", callback=_words, help="For COMMAND, as client.")
@click.option("--client-args", metavar="ARGS", callback=_words, help="Added in the client role.")
@click.option("--type-shots", is_flag=True, help="Type the program's shots on its stdin.")
@_program_options
def p2p(*, role: str, type_shots: bool, **given: Any) -> None:
    """Check a peer-to-peer Battleships program.

    COMMAND is started afresh for each case, with {mode}, {port}, {map} and {host} filled in. If it
    has none of the first three, `-mode {mode} -port {port} -map {map}` is added.
    """
    roles = ROLES if role == "both" else (role,)
    _check_program("p2p", roles=roles, type_shots=type_shots or None, **given)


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
    gradescope: Path | None,
    html: Path | None,
    weights: list[tuple[str, float]],
    jobs: int,
    **settings: Any,
) -> None:
    from trio_arena.check import exports, pages
    from trio_arena.check.orders import CheckOrder
    from trio_arena.check.roster import BadRoster, read_weights
    from trio_arena.check.submission import check_submission
    from trio_arena.check.suites import SUITES
    from trio_arena.cli import check_output

    cases, subject = _select(protocol, wanted), Subject(command=words, **settings)
    if only_list:
        return check_output.print_cases(cases)
    try:
        weighting = read_weights(SUITES[protocol], weights)
    except BadRoster as error:
        raise click.BadParameter(str(error), param_hint="--weight") from None
    order = CheckOrder(
        protocol=protocol, name=_name_of(subject), subject=subject, cases=wanted, jobs=jobs
    )

    async def main() -> "Report":
        await _require_sandbox(subject.sandbox)
        with progress_bar(len(cases), "cases are judged") as advance:
            return await check_submission(order, partial(advance, 1, ""))

    report, files = run(main).weighted(weighting), check_output.Files()
    files.write(junit, partial(exports.to_junit, report))
    files.write(html, partial(pages.program_page, report))
    files.write_gradescope(gradescope, report)
    if as_json:
        click.echo(exports.to_json(report), nl=False)
    if report.not_started:
        cannot = f"{'build' if report.not_built else 'start'} the program"
        cannot = "reach the server" if subject.running_at else cannot
        is_said = report.doubt in report.not_started
        doubt = "" if is_said else f"\nThere is no score: {report.doubt}."
        raise BadInput(f"could not {cannot}. {report.not_started}{doubt}")
    if not as_json:
        check_output.print_report(report, in_full=bool(wanted))
    raise click.exceptions.Exit(int(report.failed or files.failed))


def _name_of(subject: Subject) -> str:
    """What the report calls the program. It must have been named in just one way."""
    if subject.running_at:
        if subject.command or subject.directory or subject.build or subject.sandbox:
            raise click.UsageError("give a program to start or --connect, not both")
        return printable(address(*subject.running_at))
    if subject.has_command:
        return printable(
            join_command(subject.command or subject.server_command or subject.client_command)
        )
    if subject.directory is None:
        raise click.UsageError("give the program's command after --, or its --folder")
    return printable(subject.directory.name)


async def _require_sandbox(wanted: bool) -> None:
    from trio_arena.check.isolation import check_nested_sandbox

    if wanted:
        await check_nested_sandbox()


@command.command("class", cls=Command)
@click.argument("file", type=Path)
@click.option("--duel", is_flag=True, help="Also have p2p programs play each other.")
@click.option("--seed", type=int, default=0, help="Draws the maps for --duel.")
@_shared_options
@playing.sandbox_option
@_file_option("--csv", "The table as CSV.  [default: NAME-results.csv beside FILE]")
@_file_option("--html", "The table as a page.  [default: NAME-results.html beside FILE]")
@click.option(
    "--feedback",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where each student's page goes.  [default: NAME-results beside FILE]",
)
@click.option("--fresh", is_flag=True, help="Check again what has not changed, too.")
@cluster_option
def whole_class(
    *,
    file: Path,
    duel: bool,
    seed: int,
    wanted: tuple[str, ...],
    as_json: bool,
    junit: Path | None,
    gradescope: Path | None,
    sandbox: bool | None,
    machines: Machines,
    csv: Path | None,
    html: Path | None,
    feedback: Path | None,
    fresh: bool,
) -> None:
    """Build, check and mark every program of a class.

    \b
        protocol = "p2p"
        submissions = "submissions/*"

    A run that was stopped goes on where it was, and only what has changed is checked again.
    """
    from trio_arena.check import exports, pages
    from trio_arena.check.classroom import ClassRun
    from trio_arena.check.kept import KeptResults
    from trio_arena.check.launch import scratch_folder
    from trio_arena.check.results import ClassReport, Report
    from trio_arena.check.roster import read_roster, results_folder
    from trio_arena.cli import check_output

    spare = click.get_current_context().with_resource(scratch_folder())
    roster = read_roster(file, spare, sandbox=sandbox)
    if duel and (roster.protocol != "p2p" or len(roster.subjects) < 2):
        raise click.UsageError("--duel needs two or more p2p programs")
    cases, count = _select(roster.protocol, wanted), len(roster.subjects)
    folder = results_folder(file)
    usual = [folder.with_name(f"{folder.name}.{kind}") for kind in ("csv", "html")]
    if csv is None and html is None:
        csv, html = usual
    feedback, files = feedback or folder, check_output.Files()
    names = check_output.file_names(roster.subjects)
    graded = {name: _gradescope_file(gradescope, names[name], count) for name in names}
    page_files = {name: feedback / f"{names[name]}.html" for name in names}
    own_files = [file, *usual, csv, html, junit, *graded.values(), *page_files.values()]

    async def main() -> ClassReport:
        sandboxed = any(subject.sandbox for subject in roster.subjects.values())
        await _require_sandbox(sandboxed and machines.address is None)
        with check_output.class_progress(count, duel * count * (count - 1)) as tell:

            def on_result(result: "Report | Duel", kept: bool) -> None:
                tell(result, kept)
                if isinstance(result, Report):
                    page = page_files[result.subject]
                    files.write(page, partial(pages.feedback_page, result), quietly=True)

            class_run = ClassRun(
                roster=roster,
                cases=tuple(case.id for case in cases),
                jobs=machines.jobs,
                kept=KeptResults(folder / ".kept", filter(None, own_files), fresh),
                on_result=on_result,
            )
            return await _run_class(class_run, seed if duel else None, machines)

    with if_cut_short("Run it again to go on."), playing.naming_both_ways():
        results = run(main)
    files.write(csv, partial(exports.to_csv, results))
    files.write(html, partial(pages.class_page, results))
    files.write(junit, partial(exports.to_junit, results))
    for report in results.reports:
        files.write_gradescope(graded[report.subject], report)
    click.echo(printable(f"each student's page is in {feedback}"), err=True)
    if as_json:
        click.echo(exports.to_json(results, **machines.fields()), nl=False)
    else:
        check_output.print_class(results)
        machines.print_table()
    check_output.print_omissions(roster, len(cases))
    check_output.print_doubts(results, file)
    raise click.exceptions.Exit(int(results.failed or files.failed))


async def _run_class(here: "ClassRun", duel_seed: int | None, machines: Machines) -> "ClassReport":
    machines.pools()
    if machines.cluster is None:
        return await here.run(duel_seed)
    from trio_arena.cluster.checks import on_cluster

    async with on_cluster(machines.cluster, here) as there:
        return await there.run(duel_seed)


def _gradescope_file(path: Path | None, name: str, count: int) -> Path | None:
    """Gradescope takes one student at a time, so a class gets a file for each."""
    return path if path is None or count == 1 else path.with_stem(f"{path.stem}-{name}")


def _select(protocol: str, wanted: tuple[str, ...]) -> "list[Case[Any]]":
    from trio_arena.check.cases import UnknownCase
    from trio_arena.check.suites import SUITES

    try:
        return SUITES[protocol].select(wanted)
    except UnknownCase as error:
        raise click.BadParameter(str(error), param_hint="--case") from None
