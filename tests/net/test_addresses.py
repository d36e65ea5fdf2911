import socket
import sys

import pytest
import trio
import trio.testing

from tests.net.test_supervisor import echo_server, heard
from trio_arena.net import addresses, supervisor
from trio_arena.net.addresses import NetError, address_key, client_host, listen, split_address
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


@pytest.mark.parametrize(
    ("text", "host", "port"),
    [
        ("lab-7", "lab-7", None),
        (" 192.0.2.7:5000 ", "192.0.2.7", 5000),
        ("::1", "::1", None),
        ("[::1]", "::1", None),
        ("[::1]:5000", "::1", 5000),
        ("[fe80::1%Wifi]:5000", "fe80::1%Wifi", 5000),
        ("ws://[::]:8080/ws", "::", 8080),
        ("http://arena.example.org/", "arena.example.org", None),
    ],
)
def test_an_address_is_read_in_each_form_that_we_print(text, host, port):
    assert split_address(text) == (host, port)


@pytest.mark.parametrize("text", [":80", "a:b", "a:65536", "[::1", "ws://", "wss://a:1", "a:-1"])
def test_what_is_no_address_is_refused(text):
    with pytest.raises(ValueError, match=r"HOST:PORT|cannot speak"):
        split_address(text)


@pytest.mark.parametrize("system", ["darwin", "linux"])
async def test_a_mac_is_told_what_holds_its_port(system, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(addresses, "_AIRPLAY_PORTS", [port])
        monkeypatch.setattr(addresses, "sys", type("Sys", (), {"platform": system}))
        with pytest.raises(NetError, match="choose another with --port") as refusal:
            await listen("127.0.0.1", port)
    assert ("AirPlay" in str(refusal.value)) == (system == "darwin")


@pytest.mark.skipif(sys.platform != "linux", reason="it gives Linux's option the name of macOS")
async def test_keep_alive_is_set_under_the_name_that_macos_gives_it(monkeypatch):
    option = socket.TCP_KEEPIDLE
    monkeypatch.delattr(socket, "TCP_KEEPIDLE")
    monkeypatch.setattr(socket, "TCP_KEEPALIVE", option, raising=False)
    async with (await listen("127.0.0.1", 0))[0] as listener:
        assert listener.socket.getsockopt(socket.IPPROTO_TCP, option) == 60
