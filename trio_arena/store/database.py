"""Opening the SQLite file: its format, its migrations, and refusing one that we must not touch."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import platformdirs

from trio_arena.engine.records import JournalError
from trio_arena.store.schema import MIGRATIONS

FILE_NAME = "arena.sqlite3"

_APPLICATION_ID = int.from_bytes(b"TrAr")
# Checking every page of a larger file would slow the start. Damage there shows when it is read.
_CHECK_WHOLE_BELOW = 8 * 1024 * 1024
_OPEN_SECONDS = 5.0


class StoreError(JournalError):
    """The file cannot be used as asked. The message is one line for the user."""


class BadStore(StoreError):
    """The file is damaged, foreign or too new, so trying again is no use."""


def default_folder() -> Path:
    return platformdirs.user_data_path("trio-arena", appauthor=False)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's and the system's errors into a `StoreError` that names the file and cause."""
    try:
        yield
    except msgspec.DecodeError as error:
        raise _damaged(path, str(error)) from None
    except OSError as error:
        raise StoreError(f"cannot use {path}: {(error.strerror or str(error)).lower()}") from None
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise _damaged(path, str(error)) from None
            case sqlite3.SQLITE_FULL:
                cause = "the disk is full"
            case sqlite3.SQLITE_IOERR:
                cause = "the disk is full or failing"
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                cause = "another program has it locked"
            case _:
                cause = str(error)
        raise StoreError(f"cannot use {path}: {cause}") from None


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All of the block's writes are stored, or none."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def connect(path: Path) -> sqlite3.Connection:
    """Open the file, making or upgrading it as needed. Raises `StoreError`."""
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            _inspect(path)
        db = sqlite3.connect(
            path, timeout=_OPEN_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            if not _version(db, path):
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that pruning can shrink it
            _use_wal(db)
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA foreign_keys = ON")
            _migrate(db, path)
        except BaseException:
            db.close()
            raise
        return db


def connect_in_memory() -> sqlite3.Connection:
    """An empty database of the same format that keeps nothing on disk."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _migrate(db, Path(":memory:"))
    return db


def _damaged(path: Path, cause: str) -> BadStore:
    return BadStore(
        f"{path} is damaged ({cause}) and was left as it is; "
        "restore a backup, or choose another folder with --data"
    )


def _version(db: sqlite3.Connection, path: Path) -> int:
    application, version, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != _APPLICATION_ID and (application or version or tables):
        raise BadStore(f"{path} is not a Trio Arena file; choose another folder with --data")
    if version > len(MIGRATIONS):
        raise BadStore(
            f"{path} has format {version}, which is newer than the format {len(MIGRATIONS)} of "
            "this program, and was left as it is; upgrade Trio Arena"
        )
    return int(version)


def _inspect(path: Path) -> None:
    """Look through a read-only connection, which cannot change a file that we then refuse."""
    uri = f"{path.resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, timeout=_OPEN_SECONDS, uri=True)) as db:
        _version(db, path)
        if path.stat().st_size < _CHECK_WHOLE_BELOW:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise _damaged(path, verdict.splitlines()[-1])


def _use_wal(db: sqlite3.Connection) -> None:
    # When two programs make the file at once, SQLite fails this at once instead of waiting.
    deadline = time.monotonic() + _OPEN_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    if _version(db, path) == len(MIGRATIONS):
        return
    with transaction(db):
        for statements in MIGRATIONS[_version(db, path) :]:
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
