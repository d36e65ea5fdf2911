"""What `trio-arena members` prints: tables of people, their links, and what an import has done."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import click

from trio_arena.contest.class_lists import ClassList
from trio_arena.contest.enrolment import Enrolment
from trio_arena.contest.people import label_of
from trio_arena.store.members import Member
from trio_arena.terminal.printing import say, text_table
from trio_arena.text import printable

_MOST_NAMED = 30


def people_table(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> str:
    """The `columns` of the rows, but for those that are empty in all."""
    used = [name for name in columns if any(row[name] for row in rows)]
    cells = [["yes" if row[n] is True else row[n] or "" for n in used] for row in rows]
    heads = [name.capitalize() for name in used]
    return text_table(heads, cells, left=heads)


def named(members: Iterable[Member]) -> str:
    return some([label_of(each) for each in members])


def some(names: Sequence[str]) -> str:
    """With semicolons, since a name may hold a comma."""
    more = f"; and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(names[:_MOST_NAMED]) + more


def tell_enrolment(done: Enrolment, listed: ClassList | None) -> None:
    for line in _news(done, listed):
        say(printable(line))


def show_links(rows: Sequence[Mapping[str, object]], advice: Iterable[str]) -> None:
    if rows:
        click.echo(people_table(rows, ("name", "nickname", "team", "link", "token")))
        say(
            "\nGive each their own link, which signs in once, and their token, which keeps working."
        )
        for line in advice:
            say(printable(line))


def _news(done: Enrolment, listed: ClassList | None) -> Iterator[str]:
    if done.known:
        yield f"{done.known} of the list were members already."
    if done.left:
        yield f"Not on the list: {named(done.left)}. They stay, unless you use `members remove`."
    if done.namesakes:
        yield f"Nothing tells apart the rows of {some(done.namesakes)}, so they change no member."
    for member, team in done.moved.items():
        yield f"{label_of(member)} now plays {f'in {team}' if team else 'alone'}."
    for member, team in done.not_moved.items():
        yield (
            f"The list has {label_of(member)} {f'in {team}' if team else 'alone'}. Their entry has "
            "handed in, so only `members team` moves them."
        )
    if listed is not None and (heading := listed.group_heading):
        yield f"If the column {heading!r} has the teams, run this again with --team-column."
