import errno
from contextlib import asynccontextmanager

import pytest
import trio
import trio.testing

from trio_arena.net.addresses import NetError, dial, listen, port_of
from trio_arena.net.connection import Ending
from trio_arena.net.framing import Lines
from trio_arena.net.limits import Limits
from trio_arena.net.memory import MemoryListener
from trio_arena.net.origins import origin_allowed
from trio_arena.net.supervisor import ConnectionSupervisor
from trio_arena.net.tasks import background
from trio_arena.net.tcp import open_tcp, over_tcp, wrap_stream


class Echo:
    name = "echo"

    def __init__(self, **limits):
        self.limits = Limits(**limits)

    async def talk(self, connection):
        async for message in connection:
            connection.expire_in(self.limits.idle_seconds)
            if message == b"fail":
                raise ZeroDivisionError
            for _ in range(1000 if message.startswith(b"many") else 1):
                connection.send(message)

    def farewell(self, ending):
        return [ending.name.encode()]


@asynccontextmanager
async def echo_server(listener=None, capacity=100, **limits):
    listener, board = listener or MemoryListener(), ConnectionSupervisor(capacity)
    async with background() as nursery:
        nursery.start_soon(board.serve, [listener], Echo(**limits), over_tcp(Lines))
        yield listener, board


async def heard(stream, *messages):
    """Send messages, and return all that comes until the server closes."""
    async with wrap_stream(stream, Lines) as connection:
        for message in messages:
            connection.send(message)
        return [reply async for reply in connection]


async def test_a_silent_client_is_closed_after_a_minute(autojump_clock):
    async with echo_server() as (listener, _):
        assert await heard(listener.connect()) == [b"IDLE"]
        assert trio.current_time() == 60


async def test_a_client_that_said_hello_may_idle_for_half_an_hour(autojump_clock):
    async with echo_server() as (listener, _):
        assert await heard(listener.connect(), b"hi") == [b"hi", b"IDLE"]
        assert trio.current_time() == 1800


@pytest.mark.parametrize("pause", [0.001, 1, 2, 50])
async def test_a_message_puts_the_idle_deadline_off_to_within_two_seconds(pause, autojump_clock):
    async with echo_server() as (listener, _), wrap_stream(listener.connect(), Lines) as client:
        for _ in range(10):
            await trio.sleep(pause)
            client.send(b"hi")
        last_spoke = trio.current_time()
        assert [reply async for reply in client] == [b"hi"] * 10 + [b"IDLE"]
        assert 1798 < round(trio.current_time() - last_spoke, 6) <= 1800


async def test_a_long_message_gets_an_error_and_a_close(autojump_clock):
    async with echo_server() as (listener, _):
        replies = await heard(listener.connect(), b"x" * 4096, b"x" * 4097, b"late")
        assert replies == [b"x" * 4096, b"TOO_LONG"]


async def test_a_failing_handler_ends_its_own_connection_only(autojump_clock, caplog):
    async with echo_server() as (listener, _), wrap_stream(listener.connect(), Lines) as other:
        assert await heard(listener.connect(), b"fail") == [b"FAILED"]
        other.send(b"hi")
        assert await other.receive() == b"hi"
    assert "ZeroDivisionError" in caplog.text
    assert "Traceback" not in caplog.text


async def test_a_flood_is_read_at_2000_messages_a_second(autojump_clock):
    async with echo_server() as (listener, _), wrap_stream(listener.connect(), Lines) as client:
        for _ in range(4000):
            client.send(b"a")
        for _ in range(4000):
            await client.receive()
        assert trio.current_time() == pytest.approx(2, abs=0.06)


async def test_a_client_that_never_reads_is_dropped_at_the_cap(autojump_clock):
    async with echo_server() as (listener, board):
        deaf = listener.connect(trio.testing.lockstep_stream_pair)
        await deaf.send_all(b"many" + b"." * 250 + b"\n")
        await trio.testing.wait_all_tasks_blocked()
        assert board.connections.total() == 1
        await deaf.send_all(b"many" + b"." * 250 + b"\n")
        await trio.testing.wait_all_tasks_blocked()
        assert board.endings == {("echo", Ending.BACKLOG): 1}


async def test_a_full_server_refuses_and_keeps_serving(autojump_clock):
    async with echo_server(capacity=1) as (listener, _):
        async with wrap_stream(listener.connect(), Lines) as first:
            await trio.testing.wait_all_tasks_blocked()
            assert await heard(listener.connect(), b"hi") == [b"FULL"]
            first.send(b"hi")
            assert await first.receive() == b"hi"
        assert await heard(listener.connect(), b"hi") == [b"hi", b"IDLE"]


async def test_running_out_of_descriptors_only_pauses_accepting(autojump_clock, caplog):
    class Exhausted(MemoryListener):
        async def accept(self):
            if trio.current_time() < 1:
                raise OSError(errno.EMFILE, "Too many open files")
            return await super().accept()

    async with echo_server(Exhausted()) as (listener, _):
        assert await heard(listener.connect(), b"hi") == [b"hi", b"IDLE"]
    assert caplog.text.count("Too many open files") == 1


async def test_stopping_tells_readers_and_does_not_wait_for_the_deaf(autojump_clock):
    async with echo_server() as (listener, _):
        reader = listener.connect()
        deaf = listener.connect(trio.testing.lockstep_stream_pair)
        await deaf.send_all(b"many\n")
        await trio.testing.wait_all_tasks_blocked()
    assert trio.current_time() < 2
    assert await heard(reader) == [b"STOPPING"]


async def test_a_backlog_on_a_real_socket_arrives_whole_and_in_order():
    (listener,) = await listen("127.0.0.1", 0)
    async with (
        echo_server(listener, backlog_bytes=32 << 20),
        open_tcp("127.0.0.1", port_of([listener]), Lines) as client,
    ):
        messages = [b"many%d" % number + b"." * 4000 for number in range(4)]
        for message in messages:
            client.send(message)
        for message in messages:
            assert {await client.receive() for _ in range(1000)} == {message}


async def test_a_port_in_use_names_the_flag_and_a_closed_one_the_cause():
    (listener,) = await listen("127.0.0.1", 0)
    port = port_of([listener])
    async with listener:
        with pytest.raises(NetError, match="already in use; choose another with --rooms-port"):
            await listen("127.0.0.1", port, port_flag="--rooms-port")
    with pytest.raises(NetError, match="connection refused"):
        await dial("127.0.0.1", port)


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        (None, True),
        ("http://games.test:8000", True),
        ("https://Friend.test", True),
        ("http://games.test:8001", False),
        ("http://games.test:8000.other.test", False),
        ("null", False),
    ],
)
def test_only_own_and_named_origins_are_allowed(origin, allowed):
    assert origin_allowed(origin, "games.test:8000", ["https://friend.test/"]) is allowed


async def test_messages_that_came_in_one_read_each_let_other_tasks_run():
    near, far = trio.testing.memory_stream_pair()
    await far.send_all(b"a\nb\n")
    async with wrap_stream(near, Lines) as connection:
        assert await connection.receive() == b"a"
        with trio.testing.assert_checkpoints():
            assert await connection.receive() == b"b"
        await far.aclose()
