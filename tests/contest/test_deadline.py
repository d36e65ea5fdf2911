"""Hand-ins at the deadline, on a bad day, and while an older version is chosen."""

import errno
import os
import time

import attrs
import trio

from tests.contest.hosting import needs_sandbox, open_host, python_bot, write_contest
from trio_arena.contest import hand_in
from trio_arena.contest.contest import open_contest
from trio_arena.contest.hand_in import HandIns
from trio_arena.store.store import open_store

pytestmark = needs_sandbox

NAMES = [f"student {letter}" for letter in "abcdefgh"]


async def test_all_that_arrived_in_time_is_stored_and_closing_waits_for_it(tmp_path, monkeypatch):
    now, arrived, go_on = [1000.0], trio.Semaphore(0), trio.Event()
    read, locked = hand_in.read_upload, HandIns._locked

    def read_slowly(*arguments):
        trio.from_thread.run(go_on.wait)
        return read(*arguments)

    def tell_and_lock(self):
        arrived.release()
        return locked(self)

    monkeypatch.setattr(hand_in, "time", attrs.make_class("Clock", ["time"])(lambda: now[0]))
    monkeypatch.setattr(hand_in, "read_upload", read_slowly)
    monkeypatch.setattr(HandIns, "_locked", tell_and_lock)
    path, statuses = write_contest(tmp_path, "closes = 1970-01-01T00:20:00Z"), []

    async def upload(name):
        statuses.append((await host.upload(name, python_bot(1).encode())).status)

    async with open_host(path, names=NAMES) as host, open_store(tmp_path / "data") as other:
        closer = await open_contest(host.running.contest.file, other)
        async with trio.open_nursery() as nursery:
            for name in NAMES:
                nursery.start_soon(upload, name)
                await arrived.acquire()
            now[0] = 2000.0
            nursery.start_soon(HandIns(closer).close)
            await upload(NAMES[0])
            assert (statuses, await closer.state.is_closed()) == ([403], False)
            go_on.set()
        assert (statuses[1:], await closer.state.is_closed()) == ([201] * len(NAMES), True)
        assert [each.submitted for each in await closer.submissions.all()] == [1000] * len(NAMES)


async def test_a_hand_in_is_on_the_disk_before_it_is_acknowledged(tmp_path, monkeypatch):
    synced, fsync = [], os.fsync

    def note(descriptor):
        fsync(descriptor)
        synced.append(os.pread(descriptor, 1 << 24, 0))

    async with open_host(write_contest(tmp_path)) as host:
        monkeypatch.setattr(os, "fsync", note)
        version = (await host.upload("ann", python_bot(1).encode())).json["version"]
        assert any(version.encode() in log for log in synced)


async def test_a_full_disk_is_the_servers_fault(tmp_path, monkeypatch, caplog):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("pathlib.Path.write_bytes", no_room)
    async with open_host(write_contest(tmp_path)) as host:
        reply = await host.upload("ann", python_bot(1).encode())
    assert (reply.status, "no fault of yours" in reply.json["error"]) == (503, True)
    assert "a hand-in of ann was not stored" in caplog.text


async def test_a_version_that_was_put_in_play_stays_when_a_newer_one_is_accepted(tmp_path):
    async with open_host(write_contest(tmp_path)) as host:
        submissions, (ann, _) = host.running.contest.submissions, await host.members.all()
        take = host.running.hand_ins.take
        first, second = [await take(ann, python_bot(n).encode(), "bot.py") for n in (1, 2)]
        await submissions.decide(first, "", accepted=True)
        await host.running.hand_ins.put_in_play(first)
        await submissions.decide(second, "", accepted=True)
        assert [each.number for each in await submissions.in_play()] == [1]
        await submissions.decide(await take(ann, b"# third", "bot.py"), "", accepted=True)
        assert [each.number for each in await submissions.in_play()] == [3]


async def test_a_clock_that_is_set_back_locks_nobody_out(tmp_path, monkeypatch):
    async with open_host(write_contest(tmp_path, "uploads-per-hour = 1")) as host:
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda real=time.time: real() + 86400)
            assert (await host.upload("ann", b"# tomorrow")).status == 201
        assert (await host.upload("ann", b"# today")).status == 201


async def test_a_server_that_is_stopped_first_stores_what_has_arrived(tmp_path, monkeypatch):
    read = hand_in.read_upload

    def stop_and_read(*arguments):
        trio.from_thread.run_sync(stopping.cancel)
        return read(*arguments)

    monkeypatch.setattr(hand_in, "read_upload", stop_and_read)
    path = write_contest(tmp_path)
    with trio.CancelScope() as stopping:
        async with open_host(path) as host:
            await host.running.hand_in((await host.members.all())[0], b"# in time", "bot.py")
    async with open_host(path) as host:
        assert len((await host.get("/api/me", "ann"))["versions"]) == 1
