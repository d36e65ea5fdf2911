import sqlite3
from contextlib import closing
from functools import partial

import pytest
import trio

from tests.journals import commit
from trio_arena.engine.game import Result
from trio_arena.engine.records import GameRecord, Occupant, RoomOptions
from trio_arena.games.tictactoe.rules import Move
from trio_arena.store import archive, pruning, writer
from trio_arena.store.database import FILE_NAME, StoreError, connect, transaction
from trio_arena.store.store import open_store


def finished(number, *, names=("ann", "bob"), system="tictactoe", private=False, moves=1):
    return GameRecord(
        id=f"game{number}",
        game="tictactoe",
        origin="tictactoe",
        options=RoomOptions(system=system, private=private),
        players=[Occupant(name) for name in names],
        moves=[(0, Move(1, 1))] * moves,
        started=number,
        ended=number,
        result=Result(0, "left"),
    )


def ids(db, **filters):
    return [game.id for game in archive.latest(db, **filters)]


@pytest.fixture
def db(data_folder):
    with closing(connect(data_folder / FILE_NAME)) as db:
        yield db


def test_games_are_filtered_and_paged(db):
    awkward = "'); DROP TABLE games; --"
    archive.add(db, finished(1, names=(awkward, awkward)))
    archive.add(db, finished(2, system="league"))
    archive.add(db, finished(3, private=True))
    archive.add(db, finished(4))
    assert ids(db) == ["game4", "game2", "game1"]
    assert ids(db, with_private=True, before=4, limit=2) == ["game3", "game2"]
    assert ids(db, player=awkward) == ["game1"]
    assert ids(db, player="bob", system="league", game="tictactoe") == ["game2"]
    assert archive.load(db, "game2")[1] == [(0, {"line": 1, "column": 1})]
    assert archive.load(db, "game9") is None


def test_pruning_deletes_the_oldest_and_shrinks_the_file(db, data_folder, monkeypatch):
    monkeypatch.setattr(pruning, "_STEP_BYTES", 400_000)
    path = data_folder / FILE_NAME
    with transaction(db):
        for number in range(500):
            archive.add(db, finished(number, moves=100))
    assert pruning.prune(path, keep=None, before=100) == 100
    full = (data_folder / FILE_NAME).stat().st_size
    assert pruning.prune(path, keep=2, before=None) == 398
    assert ids(db) == ids(db, player="ann") == ["game499", "game498"]
    assert db.execute("SELECT count(*) FROM game_players").fetchone() == (4,)
    assert (data_folder / FILE_NAME).stat().st_size < full / 5


async def test_writes_that_come_together_share_a_transaction(data_folder):
    statements = []
    async with open_store(data_folder) as store:
        await store.write(lambda db: db.set_trace_callback(statements.append))
        async with trio.open_nursery() as nursery:
            for number in range(100):
                nursery.start_soon(commit, store, finished(number))
        assert len(await store.read(partial(ids, limit=200))) == 100
    assert statements.count("BEGIN IMMEDIATE") <= 2


async def test_a_faulty_write_fails_alone_and_leaves_nothing(data_folder):
    def half_done(db):
        archive.add(db, finished(2))
        raise ValueError("faulty")

    async with open_store(data_folder) as store:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(commit, store, finished(1))
            with pytest.raises(ValueError, match="faulty"):
                await store.write(half_done)
        assert await store.read(ids) == ["game1"]


async def lock(store, db):
    db.execute("BEGIN IMMEDIATE")

    async def unlock():
        db.execute("ROLLBACK")

    return "has it locked", unlock


async def fill(store, db):
    writing = store.writer._db
    writing.execute("PRAGMA max_page_count = 1")

    async def make_room():
        async with store.writer._limiter:
            writing.execute("PRAGMA max_page_count = 100000")

    return "the disk is full", make_room


@pytest.mark.parametrize("block", [lock, fill])
async def test_a_blocked_write_is_reported_and_stored_once_it_can_be(
    data_folder, db, block, caplog, monkeypatch
):
    monkeypatch.setattr(writer, "_LOCK_WAIT_SECONDS", 0.01)
    stored = trio.Event()

    async def store_one():
        await commit(store, finished(2, moves=1000))
        stored.set()

    async with open_store(data_folder) as store, trio.open_nursery() as nursery:
        await commit(store, finished(1))
        cause, unblock = await block(store, db)
        nursery.start_soon(store_one)
        await trio.testing.wait_all_tasks_blocked()
        with pytest.raises(StoreError, match=cause):
            await store.write(partial(archive.add, record=finished(3, moves=1000)), impatient=True)
        assert cause in caplog.text
        assert not stored.is_set()
        assert await store.read(ids) == ["game1"]
        await unblock()
    assert ids(db) == ["game2", "game1"]


async def test_what_is_queued_is_stored_on_the_way_out_or_owned_up_to(data_folder, db):
    async def stop_with_a_write_queued(number, *, locked):
        async with open_store(data_folder) as store:
            if locked:
                db.execute("BEGIN IMMEDIATE")
            with trio.CancelScope() as scope:
                scope.cancel()
                await commit(store, finished(number))

    await stop_with_a_write_queued(0, locked=False)
    with pytest.raises(StoreError, match=r"1 write went unstored.*has it locked"):
        await stop_with_a_write_queued(1, locked=True)
    assert ids(db) == ["game0"]


async def test_two_programs_can_make_the_file_at_once(data_folder):
    connections = []
    async with trio.open_nursery() as nursery:
        for _ in range(6):
            nursery.start_soon(
                trio.to_thread.run_sync,
                lambda: connections.append(connect(data_folder / FILE_NAME)),
            )
    assert [isinstance(db, sqlite3.Connection) for db in connections] == [True] * 6
    for db in connections:
        db.close()
