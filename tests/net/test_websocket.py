"""A server's WebSocket, against frames that are written by hand."""

from contextlib import asynccontextmanager

import pytest
import trio
import trio.testing
from hypothesis import given
from hypothesis import strategies as st

from tests.net.test_supervisor import Echo
from trio_arena.net.limits import Limits
from trio_arena.net.memory import MemoryListener
from trio_arena.net.origins import Origins
from trio_arena.net.supervisor import ConnectionSupervisor
from trio_arena.net.tasks import background
from trio_arena.net.websocket import over_websocket
from trio_arena.net.websocket.frames import MessageReader, Ping, server_frames

MORE, TEXT, BINARY, CLOSE, PING, PONG, FINAL = 0, 1, 2, 8, 9, 10, 0x80
MASK = b"\x11\x22\x33\x44"


def frame(first_byte, payload=b""):
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
    masked = bytes(byte ^ MASK[index % 4] for index, byte in enumerate(payload))
    return bytes([first_byte]) + length + MASK + masked


def closing(code):
    return b"\x88\x02" + code.to_bytes(2)


def request(host="localhost", **headers):
    more = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return (
        f"GET /ws HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n{more}\r\n"
    ).encode()


@asynccontextmanager
async def serving(service=None, origins=Origins()):  # noqa: B008 - it is frozen
    listener, supervisor = MemoryListener(), ConnectionSupervisor(100)
    async with background() as nursery:
        transport = over_websocket("/ws", origins)
        nursery.start_soon(supervisor.serve, [listener], service or Echo(), transport)
        yield listener, supervisor


async def upgraded(listener, **headers):
    stream = listener.connect()
    await stream.send_all(request(**headers))
    reply = b""
    while not reply.endswith(b"\r\n\r\n"):
        reply += await stream.receive_some(1)
    assert reply.startswith(b"HTTP/1.1 101")
    return stream


async def rest_of(stream):
    return b"".join([data async for data in stream])


TOO_LONG = b"\x81\x08TOO_LONG" + closing(1009)
ENDINGS = {
    "an unmasked frame": (b"\x81\x01a", closing(1002)),
    "a reserved bit": (frame(FINAL | 0x40 | TEXT, b"a"), closing(1002)),
    "an unknown opcode": (frame(FINAL | 3), closing(1002)),
    "a fragment of nothing": (frame(FINAL | MORE, b"a"), closing(1002)),
    "a message in a message": (frame(TEXT, b"a") + frame(FINAL | TEXT, b"b"), closing(1002)),
    "a ping in fragments": (frame(PING), closing(1002)),
    "a long ping": (frame(FINAL | PING, b"a" * 126), closing(1002)),
    "half a close code": (frame(FINAL | CLOSE, b"\x03"), closing(1002)),
    "a reserved close code": (frame(FINAL | CLOSE, (1005).to_bytes(2)), closing(1002)),
    "text that is not UTF-8": (frame(FINAL | TEXT, b"\xff"), closing(1007)),
    "half a character": (frame(TEXT, b"a") + frame(FINAL | MORE, b"\xc5"), closing(1007)),
    "a reason that is not UTF-8": (frame(FINAL | CLOSE, b"\x03\xe8\xff"), closing(1007)),
    "a long message": (frame(FINAL | BINARY, b"a" * 4097), TOO_LONG),
    "long fragments": (frame(TEXT, b"a" * 4096) + frame(MORE, b"a"), TOO_LONG),
    "endless empty fragments": (frame(TEXT) + frame(MORE) * 4096, TOO_LONG),
    "a close": (frame(FINAL | CLOSE, (4000).to_bytes(2) + b"bye"), closing(4000)),
    "a close with no code": (frame(FINAL | CLOSE), b"\x88\x00"),
}


@pytest.mark.parametrize("case", ENDINGS)
async def test_each_ending_has_its_close_code_after_the_earlier_replies(case, autojump_clock):
    sent, answer = ENDINGS[case]
    async with serving() as (listener, _):
        stream = await upgraded(listener)
        await stream.send_all(frame(FINAL | TEXT, b"hi") + sent + frame(FINAL | PING))
        assert await rest_of(stream) == b"\x81\x02hi" + answer
        assert trio.current_time() < 1


@given(st.lists(st.text(max_size=60), max_size=4), st.randoms())
def test_messages_are_the_same_however_they_are_fragmented_and_split(texts, dice):
    data, expected = b"", []
    for message in map(str.encode, texts):
        cut = dice.randint(0, len(message))
        data += frame(TEXT, message[:cut]) + frame(FINAL | PING, b"?") + frame(FINAL | PONG)
        data += frame(FINAL | MORE, message[cut:])
        expected += [Ping(b"?"), message]
    reader, events = MessageReader(241), []
    while data:
        cut = dice.randint(1, 20)
        reader.feed(data[:cut])
        data = data[cut:]
        events += iter(reader.next_event, None)
    assert events == expected


@pytest.mark.parametrize(
    ("message", "header"),
    [
        (b"", b"\x81\x00"),
        (b" " * 125, b"\x81\x7d"),
        ("ż".encode() * 63, b"\x81\x7e\x00\x7e"),
        (b"a" * 65536, b"\x81\x7f" + (65536).to_bytes(8)),
    ],
    ids=["empty", "short", "longer", "longest"],
)
def test_a_server_s_frame_has_the_shortest_header_and_is_always_text(message, header):
    assert server_frames([message, b"\xff"]) == header + message + b"\x81\x03\xef\xbf\xbd"


def test_a_message_of_the_full_size_may_come_a_byte_to_a_fragment():
    reader = MessageReader(100)
    reader.feed(frame(TEXT, b"a") + frame(MORE, b"a") * 99 + frame(FINAL | MORE))
    assert reader.next_event() == b"a" * 100


@pytest.mark.parametrize("cut", range(1, 6))
async def test_a_frame_that_comes_with_the_end_of_the_request_is_kept(cut, autojump_clock):
    async with serving() as (listener, _):
        stream = listener.connect()
        await stream.send_all(request()[:-cut])
        await trio.sleep(1)
        await stream.send_all(request()[-cut:] + frame(FINAL | TEXT, b"hi"))
        assert b"\r\n\r\n\x81\x02hi" in await rest_of(stream)


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (request().replace(b"Version: 13", b"Version: 8"), b"426"),
        (request().replace(b"GET", b"PUT"), b"400"),
        (request().replace(b"/ws", b"//[/ws"), b"400"),
        (request(host="żółw"), b"400"),
        (request(Long="a" * 100_000), b"400"),
    ],
    ids=["version", "method", "path", "host", "length"],
)
async def test_a_bad_request_gets_its_status(sent, status, autojump_clock):
    async with serving() as (listener, _):
        stream = listener.connect()
        await stream.send_all(sent)
        assert (await rest_of(stream)).split()[1] == status


async def test_the_silent_are_pinged_and_then_dropped_and_those_who_answer_stay(autojump_clock):
    async with serving(Echo(hello_seconds=1000)) as (listener, supervisor):
        silent = await upgraded(listener)
        await trio.sleep(7)
        lively = await upgraded(listener)
        assert (await silent.receive_some(), trio.current_time()) == (b"\x89\x00", 20)
        for due in (27, 47, 67):
            assert (await lively.receive_some(), trio.current_time()) == (b"\x89\x00", due)
            await lively.send_all(frame(FINAL | PONG))
        assert await rest_of(silent) == b"\x81\x04GONE" + closing(1000)
        assert supervisor.connections.total() == 1


async def test_a_client_is_not_found_silent_while_the_server_is_not_reading(autojump_clock):
    class Slow(Echo):
        async def talk(self, connection):
            await trio.sleep(10 * Limits().ping_seconds)
            await super().talk(connection)

    async with serving(Slow(hello_seconds=1000)) as (listener, _):
        stream = await upgraded(listener)
        await stream.send_all(frame(FINAL | TEXT, b"hi"))
        assert await stream.receive_some() == b"\x81\x02hi"


@pytest.mark.parametrize(
    ("host", "origins", "status"),
    [
        ("rebound.example:8080", Origins(), b"403"),
        ("localhost.rebound.example", Origins(), b"403"),
        ("127.0.0.1.rebound.example", Origins(), b"403"),
        ("rebound.example", Origins(("https://arena.example",)), b"403"),
        ("arena.example", Origins(("https://arena.example",)), b"101"),
        ("xn--w-uga1v8h.example", Origins(loopback=False), b"101"),
        ("localhost:8080", Origins(), b"101"),
        ("127.0.0.1:8080", Origins(), b"101"),
        ("[::1]:8080", Origins(), b"101"),
        ("Laptop.local:8080", Origins(), b"101"),
    ],
)
async def test_a_loopback_server_lets_in_no_page_of_an_outside_name(host, origins, status):
    async with serving(origins=origins) as (listener, _):
        page = listener.connect()
        await page.send_all(request(host, Origin=f"http://{host}"))
        assert (await page.receive_some()).split()[1] == status
        await upgraded(listener, host=host)  # a program sends no Origin, and may use any name


async def test_a_proxy_s_clients_are_limited_each_by_their_own_address(autojump_clock, caplog):
    async with serving(Echo(connections_per_address=2)) as (listener, supervisor):
        for claim in ("1.1.1.1", "2.2.2.2", "3.3.3.3"):
            last = await upgraded(listener, X_Forwarded_For=f"{claim}, 192.0.2.1")
        assert await rest_of(last) == b"\x81\x04FULL" + closing(1013)
        await upgraded(listener, X_Forwarded_For="192.0.2.2")
        for _ in range(3):
            await upgraded(listener)
        assert supervisor.connections.total() == 6
        assert supervisor.addresses == {"192.0.2.1": 2, "192.0.2.2": 1}
    assert not supervisor.addresses
    assert "refusing 192.0.2.1" in caplog.text


async def test_messages_that_came_in_one_read_each_let_other_tasks_run(autojump_clock):
    class Fair(Echo):
        async def talk(self, connection):
            await connection.receive()
            with trio.testing.assert_checkpoints():
                connection.send(await connection.receive())

    async with serving(Fair()) as (listener, _):
        stream = await upgraded(listener)
        await stream.send_all(frame(FINAL | TEXT, b"a") + frame(FINAL | TEXT, b"b"))
        assert await rest_of(stream) == b"\x81\x01b\x81\x04DONE" + closing(1000)
