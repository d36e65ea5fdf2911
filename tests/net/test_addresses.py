import pytest
import trio
import trio.testing

from tests.net.test_supervisor import echo_server, heard
from trio_arena.net import supervisor
from trio_arena.net.addresses import address_key, client_host
from trio_arena.net.stream import DirectStream


@pytest.mark.parametrize(
    ("host", "key"),
    [
        ("127.0.0.1", None),
        ("127.8.9.10", None),
        ("::1", None),
        ("::ffff:127.0.0.1", None),
        ("local", None),
        ("192.0.2.7", "192.0.2.7"),
        ("::ffff:192.0.2.7", "192.0.2.7"),
        ("2001:db8::1:2:3:4", "2001:db8::/64"),
        ("fe80::1%eth0", "fe80::/64"),
    ],
)
def test_a_client_is_counted_by_its_address_or_its_ipv6_network(host, key):
    assert address_key(host) == key


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("127.0.0.1", [], "127.0.0.1"),
        ("127.0.0.1", [b"192.0.2.7"], "192.0.2.7"),
        ("::1", [b"10.0.0.1", b"127.0.0.1, 192.0.2.7"], "192.0.2.7"),
        ("127.0.0.1", [b"unknown\xff"], "127.0.0.1"),
        ("192.0.2.7", [b"127.0.0.1"], "192.0.2.7"),
    ],
)
def test_only_a_proxy_on_this_machine_speaks_for_its_client(peer, forwarded, client):
    assert client_host(peer, [(b"x-forwarded-for", value) for value in forwarded]) == client


async def test_one_address_cannot_fill_the_server(autojump_clock, monkeypatch):
    host = "192.0.2.1"

    def from_host(*arguments):
        stream = DirectStream(*arguments)
        stream.host = host
        return stream

    monkeypatch.setattr(supervisor, "DirectStream", from_host)
    async with echo_server(capacity=20, connections_per_address=3) as (listener, board):
        streams = []
        for _ in range(50):
            streams.append(listener.connect())
            await trio.testing.wait_all_tasks_blocked()
        assert board.connections.total() == 3
        assert await heard(streams[-1]) == [b"FULL"]
        host = "192.0.2.2"
        assert await heard(listener.connect(), b"hi") == [b"hi", b"IDLE"]
        host = "192.0.2.1"
        assert await heard(listener.connect(), b"hi") == [b"hi", b"IDLE"]
        assert not board.addresses
