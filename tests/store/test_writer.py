from contextlib import asynccontextmanager, closing

import trio
import trio.testing

from trio_arena.net.tasks import background
from trio_arena.store.database import FILE_NAME, StoreError, connect
from trio_arena.store.writer import Writer


@asynccontextmanager
async def writing(folder, games):
    """A writer among this many games, and the statements that it has run."""
    with closing(connect(folder / FILE_NAME)) as db:
        writer, statements = Writer(db, folder / FILE_NAME), []
        writer.games = range(games)
        db.set_trace_callback(statements.append)
        async with background() as nursery:
            nursery.start_soon(writer.run)
            yield writer, statements


async def test_among_few_games_no_write_waits_for_the_clock(data_folder, mock_clock):
    async with writing(data_folder, games=19) as (writer, statements):
        for _ in range(3):
            await writer.write(lambda db: None)
    assert statements.count("COMMIT") == 3


async def test_among_many_games_writes_within_10_ms_share_a_commit(data_folder, mock_clock):
    async with writing(data_folder, games=5000) as (writer, statements):
        await writer.write(lambda db: None)
        async with trio.open_nursery() as nursery:
            for _ in range(3):
                nursery.start_soon(writer.write, lambda db: None)
                await trio.testing.wait_all_tasks_blocked()
                assert statements.count("COMMIT") == 1
                mock_clock.jump(0.0035)
        assert statements.count("COMMIT") == 2


async def test_rows_are_added_together_and_a_bad_one_fails_alone(data_folder):
    sizes, refused = [], []

    def add_rows(db, rows):
        sizes.append(len(rows))
        db.executemany("INSERT INTO numbers VALUES (?)", [(row,) for row in rows])

    def done(row, error):
        if isinstance(error, StoreError):
            refused.append(row)

    async with writing(data_folder, games=0) as (writer, _):
        await writer.write(lambda db: db.execute("CREATE TABLE numbers (n CHECK (n != 130))"))
        for rows in (range(120), range(120, 140)):
            for row in rows:
                writer.add(add_rows, row, done)
            await writer.write(lambda db: None)
        stored = await writer.write(lambda db: db.execute("SELECT n FROM numbers").fetchall())
    assert sizes[:4] == [50, 50, 20, 20]
    assert refused == [130]
    assert sorted(n for (n,) in stored) == [n for n in range(140) if n != 130]
