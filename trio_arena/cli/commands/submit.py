"""`trio-arena submit FOLDER`. It runs none of the bot, so it works wherever Python does."""

from pathlib import Path

import click

from trio_arena.contest.client import submit
from trio_arena.terminal import options
from trio_arena.terminal.printing import print_json, say
from trio_arena.text import printable


@click.command("submit")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--to",
    "url",
    required=True,
    envvar="TRIO_ARENA_URL",
    metavar="URL",
    help="The address of the server, or of the contest's page.",
)
@click.option("--token", envvar="TRIO_ARENA_TOKEN", show_envvar=True, help="Your token.")
@click.option("--contest", metavar="NAME", help="Which one, if the server has several.")
@click.option("--for", "student", metavar="NAME", help="As staff, hand in for this student.")
@options.json_option
def command(
    *,
    folder: Path,
    url: str,
    token: str | None,
    contest: str | None,
    student: str | None,
    as_json: bool,
) -> None:
    """Hand a bot in to a contest, and wait for its build and its trial game.

    FOLDER may also be a zip, or a bot's one file. The exit code is 0 if it was accepted.
    """
    verdict = submit(folder, url, token, contest, lambda step: say(printable(step)), student)
    if as_json:
        print_json(verdict)
    else:
        lines = map(printable, verdict["log"].splitlines())
        click.echo("\n".join(lines), err=verdict["version"] is None)
    raise click.exceptions.Exit(0 if verdict["accepted"] else 1)
