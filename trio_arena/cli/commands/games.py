"""`trio-arena games`."""

import time
from datetime import datetime
from pathlib import Path

import click

from trio_arena.cli.stored import file_in, game_to_json, print_json
from trio_arena.console import options
from trio_arena.console.running import Group
from trio_arena.games.catalog import CATALOG
from trio_arena.store.history import open_archive
from trio_arena.text import printable

_MOST = click.IntRange(0, 2**62)


@click.group("games", cls=Group, default="list")
def command() -> None:
    """List or prune the stored games."""


@command.command("list")
@options.data_option
@click.option("--game", help="Only this game, as in tictactoe or battleships-rooms.")
@click.option("--system", help="Only from this server, as in rooms or league.")
@click.option("--player", callback=options.player_name, help="Only with a player of this name.")
@click.option("--limit", type=_MOST, default=20, help="How many to list; 0 lists all.")
@click.option("--before", type=_MOST, metavar="NUMBER", help="Only older than this game number.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def list_games(
    data: Path | None,
    game: str | None,
    system: str | None,
    player: str | None,
    limit: int,
    before: int | None,
    as_json: bool,
) -> None:
    """List games, newest first."""
    with open_archive(file_in(data)) as archive:
        games = archive.latest(
            limit=limit or -1,
            before=before,
            system=system,
            game=game,
            player=player,
            with_private=True,
        )
    if as_json:
        return print_json(list(map(game_to_json, games)))
    for stored in games:
        ended = datetime.fromtimestamp(stored.ended).strftime("%Y-%m-%d %H:%M")
        players = ", ".join(stored.players[:4]) + (", …" if len(stored.players) > 4 else "")
        moves = "1 move" if stored.move_count == 1 else f"{stored.move_count} moves"
        summary = f"{players}: {stored.result.describe(stored.players)}, {moves}"
        click.echo(
            printable(f"{stored.number:>6}  {stored.id}  {ended}  {stored.game:19} {summary}")
        )
    if not games:
        filtered = any(given is not None for given in (game, system, player, before))
        click.echo(printable(f"No {'such ' * filtered}games are stored in {file_in(data)}"))
        if game is not None and game not in CATALOG:
            click.echo(f"The built-in games are {', '.join(CATALOG)}.")
    elif len(games) == limit:
        click.echo(f"For older games: --before {games[-1].number}", err=True)
    return None


@command.command()
@options.data_option
@click.option("--keep", type=_MOST, metavar="N", help="Delete all but the newest N games.")
@click.option(
    "--older-than",
    type=options.SECONDS,
    metavar="DAYS",
    help="Delete the games that ended longer ago than this.",
)
def prune(data: Path | None, keep: int | None, older_than: float | None) -> None:
    """Delete old games and shrink the file. Servers may keep running."""
    if keep is None and older_than is None:
        raise click.UsageError("say what to delete, with --keep or --older-than")
    before = None if older_than is None else time.time() - older_than * 24 * 3600
    with open_archive(file_in(data)) as archive:
        deleted = archive.prune(keep=keep, before=before)
    click.echo(f"Deleted {deleted} {'game' if deleted == 1 else 'games'}.")
