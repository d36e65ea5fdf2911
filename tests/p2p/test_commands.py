"""The commands, as real processes on real sockets."""

import os
import re
import signal
import socket

import pytest
from click.testing import CliRunner

from tests.p2p.scripted import MAPS, SHIP_CELLS
from tests.processes import PATIENCE
from trio_arena.cli import main as trio_arena
from trio_arena.p2p.__main__ import main
from trio_arena.p2p.maps import parse_map

P2P = "trio_arena.p2p"
EXAMPLE, BENT = MAPS / "example.txt", MAPS / "bent.txt"
# So that a busy machine cannot cause a resend.
PATIENT = ("-timeout", PATIENCE)


def serve(processes, *flags, **options):
    return processes.start(P2P, "-mode", "server", "-port", 0, *flags, **options)


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE)


def messages(process, arrow):
    return re.findall(f"^{arrow} (.*)$", process.stdout, re.MULTILINE)


def test_two_processes_play_a_game_from_map_files(processes):
    legacy = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    server = serve(processes, "-map", EXAMPLE, "-bot", "hunter", *PATIENT, env=legacy)
    flags = ["--mode=client", "--port", server.port, "-address", "127.0.0.1", "--map", BENT]
    client = processes.run(P2P, *flags, *PATIENT)
    assert (server.wait(), client.code, client.stderr) == (0, 0, "")
    assert messages(server, ">") == messages(client, "<")
    assert messages(client, ">") == messages(server, "<")
    endings = {}
    for process, path in ((server, EXAMPLE), (client, BENT)):
        lines, rows = process.stdout.splitlines(), path.read_text().split()
        assert lines[:10] == rows
        assert all(line[:2] in ("> ", "< ") for line in lines[10:-22])
        assert lines[-11] == ""
        assert [line.replace("~", ".").replace("@", "#") for line in lines[-10:]] == rows
        endings[lines[-22]] = (rows, lines[-21:-11], lines[-10:])
    assert endings["Wygrana"][1] == endings["Przegrana"][0]
    assert "".join(endings["Przegrana"][2]).count("@") == 20


def test_a_person_beats_a_bot_from_stdin(processes):
    server = serve(processes, "-map", EXAMPLE, "-bot", "random", "-seed", 1, "-timeout", 0)
    typed = "\n".join(["oops", *SHIP_CELLS]).lower()
    person = processes.run(P2P, "-mode", "client", "-port", server.port, "-human", typed=typed)
    assert (person.code, server.wait()) == (0, 0)
    assert person.stdout.splitlines()[-22] == "Wygrana"
    assert "-timeout 0" in person.stderr
    assert "Your fleet" in person.stdout
    assert "\x1b" not in person.stdout


def test_a_seed_repeats_the_fleet_and_the_shots_and_a_close_is_a_failure(processes):
    servers = [serve(processes, "-seed", 7, "-bot", "random", *PATIENT) for _ in range(2)]
    for server in servers:
        with connect(server) as peer, peer.makefile("rb") as replies:
            for line in (b"start;A1\n", b"pudlo;B1\n", b"pudlo;C1\n"):
                peer.sendall(line)
                assert replies.readline()
        assert server.wait() == 1
    assert servers[0].stdout == servers[1].stdout
    assert servers[0].stdout.endswith("\nBłąd komunikacji\n")
    assert "closed the connection" in servers[0].stderr


def test_silence_ends_in_failure_with_advice(processes):
    server = serve(processes, "-timeout", 0.05, "-bot", "random")
    with connect(server):
        assert server.wait() == 1
    assert server.stdout.endswith("\nBłąd komunikacji\n")
    assert "-timeout 0" in server.stderr


def test_ctrl_c_ends_a_waiting_server(processes):
    server = serve(processes, "-human")
    assert server.port
    assert server.stop(signal.SIGINT) == 130


@pytest.mark.parametrize(
    ("body", "cause"), [("1 / 0", "ZeroDivisionError"), ("{'row': 10, 'column': 0}", "row 10")]
)
def test_a_bot_that_goes_wrong_is_named_before_connecting(processes, tmp_path, body, cause):
    (tmp_path / "mine.py").write_text(
        "from trio_arena import Bot\n"
        f"class Mine(Bot):\n    def turn(self, view):\n        return {body}\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        flags = ["-mode", "client", "-port", listener.getsockname()[1]]
        client = processes.run(P2P, *flags, "-bot", f"{tmp_path / 'mine.py'}:Mine")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert client.code == 1
    assert cause in client.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-port 0", "-mode"),
        ("-mode client -port 0", "server's port"),
        ("-mode server -port 0 -human -bot random", "only one"),
        ("-mode server -port 0 -timeout -1", "-timeout"),
        ("-mode server -port 0 -map absent.txt", "absent.txt: no such file"),
    ],
)
def test_bad_usage_exits_2(flags, cause):
    result = CliRunner().invoke(main, flags.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_map_new_prints_a_legal_fleet_that_a_seed_repeats():
    first, again, other = (
        CliRunner().invoke(trio_arena, ["map", "new", "--seed", seed]).stdout for seed in "112"
    )
    assert first == again != other
    assert len(parse_map(first.encode())) == 10


def test_map_check_says_what_is_wrong(tmp_path):
    good = CliRunner().invoke(trio_arena, ["map", "check", str(EXAMPLE)])
    assert (good.exit_code, good.stdout) == (0, EXAMPLE.read_text() + "The fleet is legal.\n")
    (tmp_path / "bad.txt").write_text(EXAMPLE.read_text().replace("#......#..", "#..#...#.."))
    bad = CliRunner().invoke(trio_arena, ["map", "check", str(tmp_path / "bad.txt")])
    assert bad.exit_code == 2
    assert "bad.txt: ships at C1 and D2 touch" in bad.stderr


def test_the_demo_plays_a_whole_game(processes):
    demo = processes.run("trio_arena", "demo", "p2p", "--seed", 1)
    assert demo.code == 0
    assert [demo.stdout.count(word) for word in ("Wygrana", "Przegrana", "ostatni")] == [1, 1, 1]
