"""`trio-arena contest ...`: what the host of a contest does."""

import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from trio_arena.cli import playing
from trio_arena.cli.contest_output import marks_table, show_contest, tell_copy, tell_pending
from trio_arena.cli.league_running import if_cut_short, results_option, run_on, show_results
from trio_arena.cli.machines import Machines, cluster_option
from trio_arena.cli.stored import file_in, log_lines
from trio_arena.contest.class_lists import Columns
from trio_arena.contest.closing import close_contest
from trio_arena.contest.contest import Contest, open_contest
from trio_arena.contest.contest_file import ContestFile, read_contest, read_deadline
from trio_arena.contest.export import LIST_NAME, export_sources
from trio_arena.contest.full_disk import naming_full_disk
from trio_arena.contest.game_logs import load_logs, seats_of
from trio_arena.contest.gradebook import copy_gradebook, path_of_copy
from trio_arena.contest.marks import OWN_HEADINGS, MarkSheet, mark_sheet, published
from trio_arena.contest.people import find_entry, owner_of
from trio_arena.contest.sheets import refuse_other_kind, safe_cells, write_sheet
from trio_arena.ranking.report import Report
from trio_arena.server.logs import set_up_logging
from trio_arena.store.members import BadMember
from trio_arena.store.store import open_store
from trio_arena.terminal import options
from trio_arena.terminal.printing import local_time, print_json, say
from trio_arena.terminal.running import BadInput, Failure, Group, confirm, run
from trio_arena.text import printable

T = TypeVar("T")

_contest_options = options.together(
    click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.toml"),
    options.data_option,
)


@click.group("contest", cls=Group)
def command() -> None:
    """Look into a contest, close it, and give its marks. It works beside a running server.

    A MEMBER may be given by name, nickname, id or email, and a team by its name too.
    """


@command.command()
@_contest_options
@playing.jobs_option
@cluster_option
@playing.skip_broken_option
@click.option(
    "--replay",
    multiple=True,
    metavar="MEMBER",
    help="Play this entry's games again, also once the finals are published. May be repeated.",
)
@options.yes_option
@results_option
@options.json_option
@playing.verbose_option
def close(
    *,
    file: Path,
    data: Path | None,
    machines: Machines,
    skip_broken: bool,
    replay: tuple[str, ...],
    yes: bool,
    results: tuple[Path, ...],
    as_json: bool,
    verbose: bool,
) -> None:
    """Stop hand-ins, and play the finals. Running it again plays only what is missing."""
    set_up_logging(verbose)

    async def work(contest: Contest) -> Report:
        playing_on = run_on(machines, skip_broken=skip_broken, verbose=verbose)
        return await close_contest(contest, playing_on, replay)

    settings, is_closed = _with_contest(file, data, _state)
    if not is_closed and (closes := settings.closes) is not None and closes > time.time():
        confirm(f"Members were told that they can hand in until {local_time(closes)}.", yes=yes)

    with if_cut_short("Run it again to go on."):
        report = _with_contest(file, data, work)
    heading = f"The finals, of {report.games_played:,} games:"
    show_results(report, heading, results, machines, as_json=as_json)
    if settings.marks.points:
        say(printable(f"For the marks, run `trio-arena contest marks {file}`."))


@command.command()
@_contest_options
@options.yes_option
def reopen(file: Path, data: Path | None, yes: bool) -> None:
    """Take hand-ins again after `close`. The next `close` plays new finals."""
    settings, is_closed = _with_contest(file, data, _state)
    if not is_closed:
        raise BadInput("it has not been closed. To give more time, change `closes` in its file")
    if _with_contest(file, data, published) is not None:
        confirm("That withdraws the published finals.", yes=yes)

    async def work(contest: Contest) -> None:
        if not await contest.store.claim(contest.state.finals_key):
            raise Failure("another process is playing the finals; stop it first")
        await contest.state.reopen()

    _with_contest(file, data, work)
    click.echo("The contest is open again.")
    if settings.is_overdue:
        click.echo("Its deadline has passed, so change `closes` and restart the server.")


async def _state(contest: Contest) -> tuple[ContestFile, bool]:
    return contest.file, await contest.state.is_closed()


@command.command()
@_contest_options
@click.argument("member")
@click.option(
    "--until",
    required=True,
    metavar="TIME",
    help="As `closes` is written, such as 2027-02-07 for the end of that day.",
)
def extend(file: Path, data: Path | None, member: str, until: str) -> None:
    """Move the deadline of MEMBER's entry, also after the finals. A past time ends an extension."""
    end = read_deadline(until, "--until")

    async def work(contest: Contest) -> None:
        roll, closed = await contest.submissions.roll(), await contest.state.is_closed()
        entry = find_entry(roll, member)
        if time.time() < end <= (contest.file.closes or 0) and not closed:
            raise BadInput("all can hand in until after that, by `closes` in the contest's file")
        owner, is_past = owner_of(entry, roll), end <= time.time()
        if is_past and (await contest.submissions.extensions()).get(entry.number, 0) <= time.time():
            cause = f"{local_time(end)} is in the past, and {owner} has no extension to take back"
            raise BadInput(printable(f"{cause}; give --until a time to come"))
        await contest.submissions.extend(entry, end)
        if is_past:
            click.echo(printable(f"That is in the past, so the extension of {owner} has ended."))
            return
        click.echo(printable(f"{owner} can hand in until {local_time(end)}."))
        if closed:
            say("If they do, run `contest close` again. It plays only their games.")

    _with_contest(file, data, work)


@command.command()
@_contest_options
@click.option(
    "--csv",
    "csv_file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the rows to this file.",
)
@click.option(
    "--gradebook",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Copy this export of Moodle or Canvas to FILE-marked.csv, with a column of the marks.",
)
@click.option("--heading", help="That column's, which may be there already. [default: the name]")
@click.option("--column", multiple=True, metavar="HEADING", help="The gradebook's names.")
@click.option("--id-column", metavar="HEADING", help="The gradebook's ids.")
@options.json_list_option
def marks(
    *,
    file: Path,
    data: Path | None,
    csv_file: Path | None,
    gradebook: Path | None,
    heading: str | None,
    column: tuple[str, ...],
    id_column: str | None,
    as_json: bool,
) -> None:
    """Give each student's mark, by the finals. It plays nothing."""
    if csv_file is not None:
        books = (gradebook, path_of_copy(gradebook)) if gradebook else ()
        if csv_file.resolve() in map(Path.resolve, books):
            raise BadInput("--csv would overwrite the gradebook or its copy; give it another name")
        refuse_other_kind(csv_file, OWN_HEADINGS.issubset, "give --csv another name")

    async def work(contest: Contest) -> tuple[ContestFile, MarkSheet]:
        if gradebook is not None and not contest.file.marks.points:
            raise BadInput(printable(f"{file} has no table [marks], so there are none to copy"))
        return contest.file, await mark_sheet(contest)

    settings, sheet = _with_contest(file, data, work)
    rows = list(sheet.rows.values())
    if as_json:
        print_json(rows)
    else:
        click.echo(marks_table(sheet))
    tell_pending(sheet)
    if csv_file is not None:
        write_sheet(csv_file, map(safe_cells, [*rows[:1], *(row.values() for row in rows)]))
    if gradebook is not None:
        final = {member: None if r.pending else r.mark for member, r in sheet.results.items()}
        columns, out_of = Columns(column, id_column), settings.marks.out_of
        tell_copy(copy_gradebook(gradebook, columns, final, heading or settings.name, out_of))


@command.command()
@_contest_options
@click.option("--member", metavar="MEMBER", help="List this member's versions instead.")
@options.json_option
def show(file: Path, data: Path | None, member: str | None, as_json: bool) -> None:
    """Show the ladder, who has handed in, whose bot fails or forfeits, and the marks so far."""
    _with_contest(file, data, lambda contest: show_contest(contest, member, as_json=as_json))


@command.command()
@_contest_options
@click.argument("member")
@click.argument("number", type=click.IntRange(1, 10**9), required=False)
@click.option("--game", metavar="ID", help="Show their bot's log and times in this game instead.")
def log(file: Path, data: Path | None, member: str, number: int | None, game: str | None) -> None:
    """Show the log of a version's build and trial games, by default of the member's latest."""

    async def of_version(contest: Contest) -> list[str]:
        own = await contest.submissions.of(find_entry(await contest.submissions.roll(), member))
        if not (found := [each for each in own if number in (None, each.number)]):
            raise BadInput(printable(f"{member} has handed in {len(own)} versions"))
        return (await contest.submissions.log(found[-1]) or "It waits to be tried.").splitlines()

    async def of_game(contest: Contest) -> list[str]:
        entry = find_entry(await contest.submissions.roll(), member)
        found = await contest.store.load_game(printable(game or "").strip().lower())
        if found is None or not (seats := await seats_of(contest, entry, found[0])):
            raise BadInput(printable(f"no game {game!r} of {member} is stored in this contest"))
        lines = [f"A move may take {contest.file.settings.config.bot_limits.move_seconds:g} s."]
        for _, said, charged in await load_logs(contest, found[0], seats):
            times = [(move, f"(charged {seconds:.3f} s)") for move, seconds in charged]
            lines += log_lines(sorted([*times, *said], key=lambda part: part[0]))
        return lines

    click.echo(
        "\n".join(map(printable, _with_contest(file, data, of_game if game else of_version)))
    )


@command.command()
@_contest_options
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--all", "every", is_flag=True, help="Every version, each in NAME/NUMBER.")
def export(file: Path, data: Path | None, folder: Path, every: bool) -> None:
    """Write each entry's present version into FOLDER/NAME, and a list of every version."""
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(printable(f"{folder} is not empty; choose a new folder"))
    count = _with_contest(
        file, data, lambda contest: export_sources(contest, folder, every=every), writes_to=[folder]
    )
    versions = f"{count} version{'' if count == 1 else 's'}"
    click.echo(printable(f"Wrote {versions} into {folder}, and listed all in {LIST_NAME}."))


def _with_contest(
    path: Path,
    data: Path | None,
    work: Callable[[Contest], Awaitable[T]],
    writes_to: Sequence[Path] = (),
) -> T:
    file, stored = read_contest(path), file_in(data)
    if not stored.exists():
        raise BadInput(printable(f"there is no {stored}; give the --data that the server has"))

    async def main() -> T:
        async with open_store(stored.parent) as store:
            try:
                return await work(await open_contest(file, store))
            except BadMember as error:
                raise BadInput(printable(str(error))) from None

    with naming_full_disk([stored.parent, *writes_to]):
        return run(main)
