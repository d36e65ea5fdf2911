"""What the commands that read stored games share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click
import msgspec

from trio_arena.store.archive import StoredGame
from trio_arena.store.database import (
    FILE_NAME,
    connect,
    connect_in_memory,
    default_folder,
    explained,
)


def file_in(folder: Path | None) -> Path:
    return (folder or default_folder()) / FILE_NAME


@contextmanager
def stored_games(folder: Path | None) -> Iterator[sqlite3.Connection]:
    """Open the file in `folder`. Where there is none, it reads as empty and is not made."""
    path = file_in(folder)
    with explained(path), closing(connect(path) if path.exists() else connect_in_memory()) as db:
        yield db


def game_to_json(game: StoredGame) -> dict[str, object]:
    fields: dict[str, object] = msgspec.to_builtins(game)
    return fields


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)).decode())
