"""Opening the SQLite file: its format, its migrations, and refusing one that we must not touch."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import (
    ExitStack,
    closing,
    contextmanager,
    suppress,
)
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import msgspec
import platformdirs

from trio_arena.engine.records import JournalError
from trio_arena.store.schema import MIGRATIONS
from trio_arena.text import canonical_name

FILE_NAME = "arena.sqlite3"
LOCKS = "locks"

_APPLICATION_ID = int.from_bytes(b"TrAr")
# Checking every page of a larger file would slow the start. Damage there shows when it is read.
_CHECK_WHOLE_BELOW = 8 * 1024 * 1024
_OPEN_SECONDS = 5.0
_OWN_NAMES = (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm", LOCKS, "entries", "builds")
# The first that has upserts. No statement in this package may need a later one.
_OLDEST_SQLITE = (3, 24)


class StoreError(JournalError):
    """The file cannot be used as asked. The message is one line for the user."""


class Locked(StoreError):
    """Another program is writing, and may soon have finished."""


class BadStore(StoreError):
    """The file is damaged, foreign, too new or gone, so trying again is no use."""


#: What a job is given. Code outside the store only hands it on to the store's own functions.
Database: TypeAlias = sqlite3.Connection


class Connection(sqlite3.Connection):
    """A connection whose writes and checkpoints take turns with those of every other process.

    Before version 3.51.3, SQLite can lose committed writes if one connection starts a checkpoint
    just as another's commit begins the log anew. Its notes call that the WAL-reset bug. A commit
    may run a checkpoint, so both are made only while `turn` is held.
    """

    #: An empty database whose lock is the turn. Unlike a lock file, it needs no new descriptor.
    _lock: sqlite3.Connection | None = None

    def share(self, path: Path, seconds: float) -> None:
        """Take turns at the file `path`, and wait so long for a turn or for another program."""
        if self._lock is None:
            self._lock = _connect(path.parent / LOCKS / "writing")
            self._lock.execute("PRAGMA journal_mode = MEMORY")
        for each in (self, self._lock):
            each.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")

    @contextmanager
    def turn(self) -> Iterator[None]:
        if self._lock is not None:
            self._lock.execute("BEGIN IMMEDIATE")
        try:
            yield
        finally:
            if self._lock is not None:
                self._lock.rollback()

    def close(self) -> None:
        super().close()
        if self._lock is not None:
            self._lock.close()


class OpenFile:
    """Which file a connection has open, with its log.

    The system lets a program go on writing to a deleted file, and SQLite does not notice.
    """

    def __init__(self, path: Path) -> None:
        parts = (path, log_of(path))
        self._opened = {str(part): part.stat() for part in parts if part.exists()}

    def check(self) -> None:
        """Raise `BadStore` if a name no longer leads to what was opened."""
        for name, opened in self._opened.items():
            try:
                if os.path.samestat(os.stat(name), opened):
                    continue
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError:
                continue  # it may well be there, and a write will tell
            raise BadStore(f"{name} was deleted, moved or replaced while in use; start again")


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
        match code_of(error):
            case 0 if isinstance(error, sqlite3.OperationalError):  # Python could not decode it
                raise _damaged(path, "it holds text that is not UTF-8") from None
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise _damaged(path, str(error)) from None
            case sqlite3.SQLITE_FULL:
                cause = "the disk is full"
            case sqlite3.SQLITE_IOERR:
                cause = "the disk is full or failing"
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                raise Locked(f"cannot use {path}: another program has it locked") from None
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN if _is_read_only(path):
                cause = "it or its folder is read-only"
            case _:
                cause = str(error)
        raise StoreError(f"cannot use {path}: {cause}") from None


def code_of(error: sqlite3.Error) -> int:
    """SQLite's primary code for `error`, or 0 if it was Python that raised it."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def transaction(db: Connection) -> Iterator[None]:
    """All of the block's writes are stored, or none."""
    with db.turn():
        db.execute("BEGIN IMMEDIATE")
        try:
            yield
            db.execute("COMMIT")
        finally:
            if db.in_transaction:
                db.execute("ROLLBACK")


def _make_private(path: Path) -> None:
    """Keep the file from other users, and its folder too unless that holds other things as well."""
    folder = path.parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / LOCKS).mkdir(mode=0o700, exist_ok=True)
    # Not `touch`: closing any descriptor of a file drops the locks that SQLite holds on it.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    ours = [each for each in folder.iterdir() if each.name in _OWN_NAMES]
    for each in [*ours, folder] if len(ours) == len(os.listdir(folder)) else ours:
        with suppress(OSError):  # it is another user's, or another process has just deleted it
            each.chmod(each.stat().st_mode & ~0o077)


def connect(path: Path) -> Connection:
    """Open the file, making or upgrading it as needed. Raises `StoreError`."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        oldest = ".".join(map(str, _OLDEST_SQLITE))
        raise BadStore(
            f"storing games takes SQLite {oldest} or later, and this Python has "
            f"{sqlite3.sqlite_version}; use another Python, or --no-store"
        )
    with explained(path):
        if path.exists():
            if _is_read_only(path):
                raise StoreError(f"cannot use {path}: it or its folder is read-only")
            _open_to_read(path).close()  # which cannot change a file that we then refuse
        _make_private(path)
        db = _connect(path)
        try:
            db.share(path, _OPEN_SECONDS)
            if db.execute("PRAGMA journal_mode").fetchone() != ("wal",):
                with db.turn():
                    db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that pruning can shrink it
                    db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA foreign_keys = ON")
            _migrate(db, path)
        except BaseException:
            db.close()
            raise
        return db


@contextmanager
def connect_to_read(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a file that exists, even where nothing can be written. Raises `StoreError`.

    If it would have to be changed first and cannot be, a temporary copy is read in its place.
    """
    with explained(path), ExitStack() as stack:
        try:
            db: sqlite3.Connection = stack.enter_context(closing(connect(path)))
        except BadStore:
            raise
        except StoreError:
            db = _without_writing(path, stack)
        yield db


def connect_in_memory() -> sqlite3.Connection:
    """An empty database of the same format that keeps nothing on disk."""
    db = _connect(":memory:")
    _migrate(db, Path(":memory:"))
    return db


def _connect(name: Path | str) -> Connection:
    return sqlite3.connect(name, factory=Connection, isolation_level=None, check_same_thread=False)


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


def log_of(path: Path) -> Path:
    return Path(f"{path.resolve()}-wal")


def _is_read_only(path: Path) -> bool:
    return any(part.exists() and not os.access(part, os.W_OK) for part in (path, path.parent))


def _without_writing(path: Path, stack: ExitStack) -> sqlite3.Connection:
    log = log_of(path)
    try:
        # With no log, no program has the file open, and SQLite need not make one to read it.
        db = stack.enter_context(closing(_open_to_read(path, immutable=not log.exists())))
    except sqlite3.OperationalError as error:
        if code_of(error) == sqlite3.SQLITE_BUSY:
            raise
        # A log was left by a crash or a plain copy, and reading it takes writing its index.
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), path.name)
        shutil.copyfile(path, copy)
        with suppress(FileNotFoundError):
            shutil.copyfile(log, log_of(copy))
        db = stack.enter_context(closing(sqlite3.connect(copy, isolation_level=None)))
    if _version(db, path) == len(MIGRATIONS):
        return db
    upgraded = stack.enter_context(closing(_connect("")))
    db.backup(upgraded)
    _migrate(upgraded, path)
    return upgraded


def _open_to_read(path: Path, *, immutable: bool = False) -> sqlite3.Connection:
    """A read-only connection, once the file is found to be ours and, if it is small, whole."""
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable={immutable:d}"
    with ExitStack() as on_failure:
        db = sqlite3.connect(uri, timeout=_OPEN_SECONDS, uri=True)
        on_failure.callback(db.close)
        _version(db, path)
        if path.stat().st_size < _CHECK_WHOLE_BELOW:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise _damaged(path, verdict.splitlines()[-1])
        on_failure.pop_all()
    return db


def _migrate(db: Connection, path: Path) -> None:
    if _version(db, path) == len(MIGRATIONS):
        return
    db.create_function("canonical_name", 1, canonical_name)
    with transaction(db):
        for step in chain(*MIGRATIONS[_version(db, path) :]):
            if isinstance(step, str):
                db.execute(step)
            else:
                step(db)
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
