"""`trio-arena games`."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import attrs
import click

from trio_arena.cli.stored import export_line, file_in, game_to_json
from trio_arena.engine.game import GameFactory
from trio_arena.games.catalog import CATALOG
from trio_arena.referee.game_loading import load_game
from trio_arena.referee.specs import player_name_of
from trio_arena.store.archive import RESULTS, StoredGame
from trio_arena.store.history import ArchiveFile, open_archive
from trio_arena.store.labels import Labeller
from trio_arena.terminal import options
from trio_arena.terminal.printing import local_time, print_json
from trio_arena.terminal.running import BadInput, Failure, Group
from trio_arena.text import printable

_MOST = click.IntRange(0, 2**62)
_MOST_LEAGUES_NAMED = 10
_STDOUT = Path("-")


def _player(ctx: click.Context, param: click.Parameter, typed: str | None) -> str | None:
    """Check a player's name, or a bot as `match` takes it, which may be longer."""
    name = options.player_name(ctx, param, typed and player_name_of(typed))
    return name if name == typed else typed and printable(typed)


def _stored_name(archive: ArchiveFile, typed: str | None) -> str | None:
    """A match's report says `dir:ann` for the player `ann`, but a player may be called either."""
    if typed is None or (name := player_name_of(typed)) == typed:
        return typed
    return typed if archive.latest(limit=1, player=typed, with_private=True) else name


@attrs.frozen(kw_only=True)
class Filters:
    """Which games the user has asked for."""

    game: str | None
    system: str | None
    player: str | None
    opponent: str | None
    result: str | None
    league: str | None
    before: int | None

    @cached_property
    def own_game(self) -> GameFactory | None:
        return load_game(self.game) if self.game and ".py:" in self.game else None

    def find(self, archive: ArchiveFile, limit: int) -> list[StoredGame]:
        """The newest games that pass, newest first. A `limit` of 0 is none."""
        if self.result in ("win", "loss") and self.player is None and self.opponent is None:
            raise click.UsageError(
                f"--result {self.result} needs a --player, whose {self.result} it is"
            )
        return archive.latest(
            limit=limit or -1,
            before=self.before,
            system=self.system,
            game=self.own_game().name if self.own_game else self.game,
            player=_stored_name(archive, self.player),
            opponent=_stored_name(archive, self.opponent),
            result=self.result,
            league=self.league and _league_id(archive, self.league),
            with_private=True,
        )

    def none_found(self, data: Path | None) -> str:
        filtered = any(value is not None for value in attrs.astuple(self))
        lines = [printable(f"No {'such ' if filtered else ''}games are stored in {file_in(data)}")]
        if self.game is not None and self.game not in CATALOG:
            lines.append(f"The built-in games are {', '.join(CATALOG)}.")
        return "\n".join(lines)


_filter_options = options.together(
    click.option("--game", help="Only this game, as in tictactoe or FILE.py:CLASS."),
    click.option("--system", help="Only from this server, as in rooms or league."),
    click.option("--player", callback=_player, help="Only with a player of this name."),
    click.option("--opponent", callback=_player, help="Only against this player."),
    click.option(
        "--result",
        type=click.Choice(RESULTS, case_sensitive=False),
        help="Only games that ended so for --player.",
    ),
    click.option("--league", help="Only from this league: its id, its title or its file."),
    click.option(
        "--before", type=_MOST, metavar="NUMBER", help="Only older than this game number."
    ),
)


@click.group("games", cls=Group, default="list")
def command() -> None:
    """List, export or prune the stored games."""


@command.command("list")
@options.data_option
@_filter_options
@click.option("--limit", type=_MOST, default=20, help="How many to list; 0 lists all.")
@options.json_list_option
def list_games(data: Path | None, limit: int, as_json: bool, **given: Any) -> None:
    """List games, newest first."""
    filters = Filters(**given)
    with open_archive(file_in(data)) as archive:
        games = filters.find(archive, limit)
    if as_json:
        return print_json(list(map(game_to_json, games)))
    for stored in games:
        ended = local_time(stored.ended)
        players = ", ".join(stored.players[:4]) + (", …" if len(stored.players) > 4 else "")
        moves = "1 move" if stored.move_count == 1 else f"{stored.move_count} moves"
        summary = f"{players}: {stored.result.describe(stored.players)}, {moves}"
        click.echo(
            printable(f"{stored.number:>6}  {stored.id}  {ended}  {stored.game:19} {summary}")
        )
    if not games:
        click.echo(filters.none_found(data))
    elif len(games) == limit:
        click.echo(f"For older games: --before {games[-1].number}", err=True)
    return None


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@options.data_option
@_filter_options
@click.option("--limit", type=_MOST, default=0, help="Only the newest so many; 0 exports all.")
def export(file: Path, data: Path | None, limit: int, **given: Any) -> None:
    """Write games with their moves to FILE, one JSON object a line, oldest first.

    With - for FILE, they go to stdout. For the labels of a game of your own, give --game as
    FILE.py:CLASS.
    """
    if file.is_file() and file.suffix.lower() != ".jsonl":
        raise BadInput(printable(f"{file} is there already, and only a .jsonl file is replaced"))
    with _whole_or_not_at_all(file) as out:
        count = 0
        for line in _export_lines(data, Filters(**given), limit):
            out.write(line)
            count += 1
    games = "1 game" if count == 1 else f"{count:,} games"
    click.echo(printable(f"Wrote {games} to {'stdout' if file == _STDOUT else file}"), err=True)


@contextmanager
def _whole_or_not_at_all(file: Path) -> Iterator[IO[bytes]]:
    """Write a draft that replaces `file` once it is whole. A pipe or a device is written as it is.

    Click's `atomic` would not do, since it puts its draft in place after an error too.
    """
    if file == _STDOUT or (file.exists() and not file.is_file()):
        with click.open_file(file, "wb") as out:
            yield out
        return
    target = file.resolve()
    try:
        scratch = TemporaryDirectory(prefix=".export-", dir=target.parent)
    except OSError as error:
        raise BadInput(printable(f"cannot write {file}: {error.strerror}")) from None
    with scratch:
        draft = Path(scratch.name, target.name)
        try:
            with draft.open("wb") as out:
                yield out
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        except OSError as error:
            raise Failure(printable(f"nothing was written to {file}: {error.strerror}")) from None


def _export_lines(data: Path | None, filters: Filters, limit: int) -> Iterator[bytes]:
    labeller = Labeller(filters.own_game)
    with open_archive(file_in(data)) as archive:
        if not (games := filters.find(archive, limit)):
            raise Failure(filters.none_found(data))
        # A server may prune a game before its turn has come.
        for stored, moves in filter(None, (archive.load(each.id) for each in reversed(games))):
            yield export_line(stored, moves, labeller.labels(stored, moves))


def _league_id(archive: ArchiveFile, typed: str) -> str:
    """The newest league that `typed` names."""
    leagues, path = archive.find_contests(None), str(Path(typed).resolve())
    named = [each for each in leagues if each.id == typed.strip().lower() or each.key == path]
    named += [each for each in leagues if each.title.casefold() == typed.strip().casefold()]
    if named:
        return named[0].id
    known = ", ".join(f"{each.title} ({each.id})" for each in leagues[:_MOST_LEAGUES_NAMED])
    raise BadInput(printable(f"there is no league {typed!r}; the latest are: {known or 'none'}"))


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
