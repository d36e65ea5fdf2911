"""`trio-arena members add|list|team|change|reset|remove`."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import click

from trio_arena.cli.member_output import named, people_table, show_links, tell_enrolment
from trio_arena.cli.stored import file_in
from trio_arena.contest import erasure
from trio_arena.contest.class_lists import Columns, check_fact, read_class_list
from trio_arena.contest.enrolment import change_facts, change_teams, enrol, reset_members
from trio_arena.contest.links import LinksFile, facts_of, row_for, site_of
from trio_arena.contest.nicknames import change_nickname
from trio_arena.contest.people import find_member, folded
from trio_arena.store import teams
from trio_arena.store.contest_states import stored_contests
from trio_arena.store.database import StoreError, default_folder
from trio_arena.store.members import BadMember, Credentials, Member, Members, issued_tokens
from trio_arena.store.store import Store, open_store
from trio_arena.terminal import options
from trio_arena.terminal.printing import local_time, print_json, say
from trio_arena.terminal.running import BadInput, Failure, Group, confirm, run
from trio_arena.text import printable

T = TypeVar("T")

_USUAL_URL = "http://localhost:8000"

_link_options = options.together(
    click.option(
        "--url",
        default=_USUAL_URL,
        envvar="TRIO_ARENA_URL",
        help="The server's address as members reach it, for their links.",
    ),
    click.option(
        "--csv",
        "csv_file",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Also keep each one's row in this file, for a mail merge.",
    ),
    options.data_option,
    options.json_list_option,
)


@click.group("members", cls=Group)
def command() -> None:
    """Say who may hand in to this data folder's contests. It works beside a running server.

    A NAME may also be a nickname, an id or an email.
    """


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--from",
    "source",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Add those of a class list who are not members yet.",
)
@click.option(
    "--column",
    multiple=True,
    metavar="HEADING",
    help="Which of its columns has the names. Give two for a first and a last name.",
)
@click.option("--id-column", metavar="HEADING", help="Which has the ids.")
@click.option("--team-column", metavar="HEADING", help="Which has the teams.")
@click.option("--staff", is_flag=True, help="They get no mark, and see everyone's work.")
@_link_options
def add(
    *,
    names: tuple[str, ...],
    source: Path | None,
    column: tuple[str, ...],
    id_column: str | None,
    team_column: str | None,
    staff: bool,
    url: str,
    csv_file: Path | None,
    data: Path | None,
    as_json: bool,
) -> None:
    """Add members, and print each one's token and personal link, this once."""
    if source is None and (column or id_column or team_column or not names):
        raise click.UsageError("give some names, or --from FILE.csv with any of its columns")
    listed = read_class_list(source, Columns(column, id_column, team_column)) if source else None

    async def work(store: Store) -> dict[Member, Credentials]:
        tell_enrolment(done := await enrol(store, names, listed, staff=staff), listed)
        return done.added

    _hand_out(work, data, url, csv_file, as_json=as_json)


@command.command("list")
@options.data_option
@options.json_list_option
def list_members(data: Path | None, as_json: bool) -> None:
    """List the members. Their tokens are not stored, so none can be shown."""
    members = _with_store(data, lambda store: Members(store).all())
    if as_json:
        print_json([{**facts_of(each), "added": each.added} for each in members])
    elif members:
        rows = [{**facts_of(each), "added": local_time(each.added)} for each in members]
        click.echo(people_table(rows, list(rows[0])))
    else:
        click.echo("There are no members yet. Add some with `trio-arena members add`.")


@command.command()
@click.argument("words", nargs=-1, required=True, metavar="TEAM NAME...")
@click.option("--alone", is_flag=True, help="Give no TEAM: each of them is to play alone.")
@click.option(
    "--contest",
    "closed",
    multiple=True,
    metavar="NAME",
    help="A closed contest keeps its teams. Change them in this one too.",
)
@options.yes_option
@options.data_option
def team(
    words: tuple[str, ...], alone: bool, closed: tuple[str, ...], yes: bool, data: Path | None
) -> None:
    """Put members into TEAM, which may be new.

    Versions stay with their entry. If nobody is left in it, they follow those who handed them in.
    """
    label, names = ("", words) if alone else (check_fact(words[0]), words[1:])
    if not names or not (alone or label):
        raise click.UsageError("give a team and its members, or --alone and members")

    async def look(store: Store) -> tuple[list[Member], list[Member], list[str]]:
        members, known = await _find(store, names), await stored_contests(store)
        if unknown := [name for name in closed if name not in known]:
            raise BadMember(f"there is no contest {unknown[0]!r}")
        ids = [known[name].id for name in closed if known[name].finished]
        busy = await store.read(lambda db: teams.with_hand_ins(db, ids))
        if kept := [name for name, each in known.items() if each.finished and name not in closed]:
            say(
                printable(
                    f"Closed, and left as it is unless --contest names it: {', '.join(kept)}."
                )
            )
        moving = [each for each in members if ids or folded(each.team) != folded(label)]
        return members, [each for each in moving if each.number in busy], ids

    members, busy, ids = _with_store(data, look)
    if busy:
        what = "It stays with any team that they leave behind, and otherwise goes to their new one."
        confirm(f"Work has been handed in for {named(busy)}. {what}", yes=yes)
    if _with_store(data, lambda store: change_teams(store, members, label, ids)):
        click.echo(printable(f"{label} is a new team. `members list` shows the others."))
    click.echo(printable(f"Now {f'in {label}' if label else 'alone'}: {named(members)}."))


@command.command()
@click.argument("member", metavar="NAME")
@click.option("--name", help="Their real name.")
@click.option("--nickname", help="What the public sees of them.")
@click.option("--team-nickname", metavar="TEXT", help="What it sees of their team.")
@click.option("--id", "id_", help="Their id in the class list.")
@click.option("--email", help="Their address in the class list.")
@click.option("--staff/--no-staff", default=None, help="Whether they are staff.")
@options.data_option
def change(
    *,
    member: str,
    name: str | None,
    nickname: str | None,
    team_nickname: str | None,
    id_: str | None,
    email: str | None,
    staff: bool | None,
    data: Path | None,
) -> None:
    """Change what is known of a member."""
    given = {"name": name, "id": id_, "email": email}
    facts = {fact: check_fact(text) for fact, text in given.items() if text is not None}

    async def work(store: Store) -> Member:
        (found,), members = await _find(store, [member]), Members(store)
        if team_nickname is not None:
            own = [n for n, e in (await members.entries()).items() if e.team == found.team != ""]
            if not own:
                raise BadMember(f"{found.name} is in no team")
            await change_nickname(store, own[0], team_nickname)
        if nickname is not None:
            await change_nickname(store, found.number, nickname)
        await change_facts(store, found, facts, staff=staff)
        return find_member(await members.all(), f"#{found.number}")

    row = facts_of(_with_store(data, work, after_refusal=""))
    click.echo(people_table([row], list(row)))


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@_link_options
def reset(
    names: tuple[str, ...], url: str, csv_file: Path | None, data: Path | None, as_json: bool
) -> None:
    """Give members new tokens and links. The old ones end, and their browsers are signed out."""

    async def work(store: Store) -> dict[Member, Credentials]:
        return await reset_members(store, await _find(store, names))

    _hand_out(work, data, url, csv_file, as_json=as_json)


@command.command()
@click.argument("names", nargs=-1, metavar="NAME...")
@click.option("--finish", is_flag=True, help="Give no NAME: finish a removal that was cut short.")
@options.yes_option
@options.data_option
@options.json_list_option
def remove(
    names: tuple[str, ...], finish: bool, yes: bool, data: Path | None, as_json: bool
) -> None:
    """Erase members: their names, source, builds and logs. Their games stay, under no name.

    A team's work stays with the rest of the team.
    """
    if not (names or finish):
        raise click.UsageError("give the names of those to remove")

    async def look(store: Store) -> tuple[list[Member], int]:
        found = await _find(store, names)
        return found, await erasure.versions_lost_with(store, found)

    async def erase(store: Store) -> None:
        await erasure.erase_members(store, members)
        try:
            await erasure.scrub(store)
        except StoreError as error:
            cure = "Mend that, and run `trio-arena members remove --finish`"
            raise Failure(f"they are removed, but traces remain: {error}. {cure}") from None

    members, versions = _with_store(data, look)
    if versions:
        confirm(f"That deletes all that {named(members)} handed in, for good.", yes=yes)
    _with_store(data, erase)
    if as_json:
        print_json([{"name": each.name} for each in members])
    else:
        click.echo(printable(f"Removed {named(members) or 'every trace'}."))
        say(f"Backups of {file_in(data).name}, exports and your CSV files are yours to clear.")


async def _find(store: Store, names: Sequence[str]) -> list[Member]:
    members = await Members(store).all()
    return list(dict.fromkeys(find_member(members, name) for name in names))


def _with_store(
    data: Path | None,
    work: Callable[[Store], Awaitable[T]],
    after_refusal: str = ". Nothing was changed",
) -> T:
    async def main() -> T:
        async with open_store(data or default_folder()) as store:
            try:
                return await work(store)
            except BadMember as error:
                raise BadInput(printable(f"{error}{after_refusal}")) from None

    return run(main)


def _hand_out(
    work: Callable[[Store], Awaitable[Mapping[Member, Credentials]]],
    data: Path | None,
    url: str,
    csv_file: Path | None,
    *,
    as_json: bool,
) -> None:
    """Have `work` make tokens and links, and show them."""
    site, links, stored = site_of(url), None, file_in(data)
    if csv_file is not None:
        # Opening a folder that has no file would begin one, even if we then refuse.
        issued = _with_store(data, lambda s: s.read(issued_tokens)) if stored.exists() else {}
        links = LinksFile(csv_file, stored.parent, issued)
    rows = [row_for(member, secrets, site) for member, secrets in _with_store(data, work).items()]
    try:
        if links is not None:
            links.put(rows)
    finally:
        if as_json:
            print_json(rows)
        else:
            show_links(rows, _advice(data, url))


def _advice(data: Path | None, url: str) -> Iterator[str]:
    if data is None:
        yield f"They work on a server whose --data is the usual one, {default_folder()}."
    if url == _USUAL_URL:
        yield "For other machines, put the server's name for localhost (--url)."
