"""A file that is damaged, deleted, read-only or on a full disk, and an old SQLite."""

import os
import re
import shutil
import sqlite3
import unicodedata
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
import trio

from tests.journals import commit
from tests.store.test_database import FORMAT_1, tamper
from tests.store.test_store import finished, ids
from trio_arena.store import archive, database, pruning, writer
from trio_arena.store.database import FILE_NAME, BadStore, StoreError, connect, transaction
from trio_arena.store.history import open_archive
from trio_arena.store.store import open_store


def fill(path, games, moves=100):
    with closing(connect(path)) as db, transaction(db):
        for number in range(games):
            archive.add(db, finished(number, moves=moves))


@pytest.mark.parametrize("moves", ["'[[0,'", "CAST(x'ff' AS TEXT)"])
async def test_damage_met_in_a_read_stops_all_writing(data_folder, moves):
    path = data_folder / FILE_NAME
    fill(path, 1)
    tamper(path, f"UPDATE games SET moves = {moves}")

    async def read_then_write():
        async with open_store(data_folder) as store:
            for step in (partial(store.load_game, "game0"), partial(commit, store, finished(1))):
                with pytest.raises(BadStore, match="is damaged"):
                    await step()
            assert store.writer.trouble is not None

    with pytest.raises(StoreError, match=r"1 write went unstored.*is damaged"):
        await read_then_write()
    with open_archive(path) as stored:
        assert len(stored.latest()) == 1


def replace_file(folder):
    shutil.copy(FORMAT_1, folder / "backup")
    os.replace(folder / "backup", folder / FILE_NAME)


@pytest.mark.parametrize(
    "spoil", [shutil.rmtree, replace_file, lambda folder: (folder / f"{FILE_NAME}-wal").unlink()]
)
async def test_a_file_that_is_gone_takes_no_more_games(data_folder, spoil, caplog):
    async def write_around_it():
        async with open_store(data_folder) as store:
            await commit(store, finished(1))
            spoil(data_folder)
            with pytest.raises(BadStore):
                await commit(store, finished(2))

    with pytest.raises(StoreError, match=r"1 write went unstored.*deleted, moved or replaced"):
        await write_around_it()
    assert caplog.text.count("Nothing more is being stored") == 1


def test_an_idle_server_notices_its_folder_gone_and_fails_when_stopped(processes, data_folder):
    server = processes.start("trio_arena.tictactoe", "--port", 0, "--data", data_folder)
    server.expect("listening on")
    shutil.rmtree(data_folder)
    server.expect("Nothing more is being stored")
    assert server.stop() == 1


async def test_a_statement_that_sqlite_refuses_holds_up_no_other_write(data_folder):
    async with open_store(data_folder) as store, trio.open_nursery() as nursery:
        nursery.start_soon(commit, store, finished(1))
        with pytest.raises(StoreError, match="syntax error"):
            await store.write(lambda db: db.execute("FROM A LATER VERSION"), impatient=True)
    with open_archive(data_folder / FILE_NAME) as stored:
        assert len(stored.latest()) == 1


async def test_a_write_that_gives_up_leaves_no_trouble_behind(data_folder, monkeypatch):
    monkeypatch.setattr(writer, "_LOCK_WAIT_SECONDS", 0.001)
    async with open_store(data_folder) as store:
        with closing(connect(store.path)) as other, transaction(other), pytest.raises(StoreError):
            await store.claim("name")
        assert store.writer.trouble is None


def test_no_statement_needs_a_later_sqlite_than_the_oldest_that_is_allowed():
    later = re.compile(
        r"RETURNING|ON CONFLICT\W+DO UPDATE|DROP COLUMN|RENAME COLUMN|\) STRICT|NULLS (FIRST|LAST)"
        r"|OVER \(|FILTER \(|->>|sqlite_schema|\biif\(|unixepoch|MATERIALIZED|(RIGHT|FULL) JOIN"
    )
    sources = Path(database.__file__).parent.glob("*.py")
    assert {path.name: m[0] for path in sources if (m := later.search(path.read_text()))} == {}


def test_a_sqlite_that_is_too_old_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(BadStore, match=r"SQLite 3\.24 or later"):
        connect(tmp_path / FILE_NAME)


def copy_while_open(source, path):
    with closing(connect(source)) as db:
        archive.add(db, finished(1))
        for suffix in ("", "-wal"):
            shutil.copy(f"{source}{suffix}", f"{path}{suffix}")


def copy_upgraded(source, path):
    connect(source).close()
    shutil.copy(source, path)


@pytest.mark.parametrize(
    "copy",
    [
        shutil.copy,
        lambda source, path: tamper(source, f"VACUUM INTO '{path}'"),
        copy_upgraded,
        copy_while_open,
    ],
)
def test_a_read_only_copy_is_read_whole_and_left_as_it_is(tmp_path, monkeypatch, copy):
    source, path = Path(shutil.copy(FORMAT_1, tmp_path / "source")), tmp_path / "kept" / FILE_NAME
    path.parent.mkdir()
    copy(source, path)
    before = path.read_bytes()
    with open_archive(source) as stored:
        games = [stored.load(game.id) for game in stored.latest(limit=99)]
    monkeypatch.setattr(database, "_is_read_only", lambda _: True)  # root may write anywhere
    with open_archive(path) as stored:
        assert [stored.load(game.id) for game in stored.latest(limit=99)] == games
        with pytest.raises(StoreError, match="read-only"):
            stored.prune(keep=0, before=None)
    assert path.read_bytes() == before


def test_games_are_found_under_either_form_of_a_name_also_from_format_1(tmp_path):
    path, decomposed = Path(shutil.copy(FORMAT_1, tmp_path)), unicodedata.normalize("NFD", "José")
    tamper(path, f"INSERT INTO game_players SELECT '{decomposed}', min(number) FROM games")
    with closing(connect(path)) as db:
        archive.add(db, finished(1, names=("José", "bo")))
        archive.add(db, finished(2, names=(decomposed, "bo")))
        for name in ("José", decomposed):
            assert len(ids(db, player=name, with_private=True)) == 3
        archive.delete(db, [game.number for game in archive.latest(db, limit=2)])
        assert db.execute("SELECT count(*) FROM game_players WHERE name = 'José'").fetchone() == (
            1,
        )


def test_pruning_keeps_the_log_to_one_step(data_folder, monkeypatch):
    path, sizes = data_folder / FILE_NAME, []
    fill(path, 1500)
    full = path.stat().st_size
    monkeypatch.setattr(pruning, "_STEP_BYTES", 128 * 1024)
    monkeypatch.setattr(
        pruning.time, "sleep", lambda _: sizes.append(os.stat(f"{path}-wal").st_size)
    )
    assert pruning.prune(path, keep=10, before=None) == 1490
    assert 0 < max(sizes) < 400 * 1024 < full / 8
    assert path.stat().st_size < full / 10


@pytest.mark.parametrize("fits", [3, 0])
def test_pruning_takes_smaller_steps_on_a_disk_that_is_nearly_full(data_folder, monkeypatch, fits):
    path, delete = data_folder / FILE_NAME, archive.delete
    fill(path, 20)

    def delete_what_fits(db, numbers):
        if len(numbers) > fits:
            db.execute("PRAGMA max_page_count = 1")
            db.execute("CREATE TABLE filler AS SELECT zeroblob(1000000)")
        return delete(db, numbers)

    monkeypatch.setattr(archive, "delete", delete_what_fits)
    monkeypatch.setattr(pruning, "_PAUSE_SECONDS", 0)
    if fits:
        assert pruning.prune(path, keep=2, before=None) == 18
    else:
        with pytest.raises(StoreError, match="the disk is full"):
            pruning.prune(path, keep=2, before=None)
