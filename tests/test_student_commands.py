"""What a student runs, as real processes, with nothing here that needs one system or another."""

import json
import shutil
import socket
import sys
import time

import psutil
import pytest

from tests.processes import PATIENCE, ROOT
from trio_arena.programs.commands import join_command

NO_CLOCK = ("--move-seconds", 0, "--start-seconds", PATIENCE)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    (tmp_path / "moje łodzie").mkdir()
    monkeypatch.chdir(tmp_path / "moje łodzie")


def match(processes, *words):
    played = processes.run("trio_arena", "match", *words, "-n", 2, "--json", *NO_CLOCK)
    assert played.code == 0, played.stderr
    result = json.loads(played.stdout)
    assert result["games"] == 2
    assert result["forfeit_reasons"] == [[], []]
    return played


def write_bot(path, first_lines=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(first_lines + (ROOT / "bots/starter.py").read_text("utf-8"), "utf-8")


def test_a_new_bot_plays_a_new_game(processes):
    assert processes.run("trio_arena", "new", "bot", "żółw").code == 0
    assert processes.run("trio_arena", "new", "game", "pile").code == 0
    match(processes, "pile.py:Pile", "dir:żółw", "pile.py:Careful", "--jobs", 2)


def test_a_command_has_quotes_and_this_systems_slashes_and_logs_polish(processes, tmp_path):
    file = tmp_path / "my bots" / "starter.py"
    write_bot(file, "import sys; print('pudło', file=sys.stderr)\n")
    bots = f'cmd:python "{file}"', f'cmd:python3 "{file}"'
    assert "pudło" in match(processes, "tictactoe", *bots, "--jobs", 1, "--verbose").stderr


def test_a_program_is_found_in_its_own_folder_and_built_by_the_shell(processes, tmp_path):
    folder = tmp_path / "entry"
    write_bot(folder / "source.py")
    python = join_command([sys.executable])
    if sys.platform == "win32":
        (folder / "start.cmd").write_text(f"@{python} built.py\n")
    else:
        (folder / "start").write_text(f"#!/bin/sh\nexec {python} built.py\n")
        (folder / "start").chmod(0o755)
    copy = "copy" if sys.platform == "win32" else "cp"
    build = f'{copy} source.py "half way.py" && {copy} "half way.py" built.py'
    (folder / "bot.toml").write_text(f"build = '{build}'\nrun = 'start'\n")
    match(processes, "tictactoe", f"dir:{folder}", "random", "--jobs", 1)


@pytest.mark.parametrize("killed", [False, True])
def test_a_bots_children_end_with_the_match(processes, tmp_path, killed):
    lines = (
        "import subprocess, sys, time\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'])\n"
        "print('child', child.pid, 'began', file=sys.stderr, flush=True)\n"
        f"time.sleep({200 * killed})\n"
    )
    write_bot(tmp_path / "parent.py", lines)
    bot = "cmd:" + join_command([sys.executable, str(tmp_path / "parent.py")])
    words = ("tictactoe", bot, "random", "-n", 2, "--jobs", 1, "--verbose", *NO_CLOCK)
    referee = processes.start("trio_arena", "match", *words)
    child = int(referee.expect(r"child (\d+) began")[1])
    if killed:
        assert is_alive(child)
        referee.popen.kill()
    referee.wait()
    deadline = time.monotonic() + PATIENCE
    while is_alive(child):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_checked_command_gets_its_words_as_they_were_typed(processes, tmp_path):
    (folder := tmp_path / "moje łodzie" / "lib").mkdir()
    (folder / "a.jar").touch()
    (tmp_path / "show.py").write_text("import sys; sys.exit('got ' + ' '.join(sys.argv[1:]))")
    extra = join_command([r"maps\mine.txt"])
    flags = ("--role", "client", "--case", 1, "--client-args", extra, "--start-seconds", PATIENCE)
    words = (sys.executable, tmp_path / "show.py", "lib/*", "{port}")
    checked = processes.run("trio_arena", "check", "p2p", *flags, "--", *words)
    assert "got lib/* " in checked.stdout + checked.stderr
    assert r"maps\mine.txt" in checked.stdout + checked.stderr


def test_a_right_program_passes_a_check(processes):
    flags = ("--case", 1, "--start-seconds", PATIENCE, "--patience", 30)
    words = (sys.executable, "-m", "trio_arena.p2p", "-bot", "random", "-timeout", 0)
    checked = processes.run("trio_arena", "check", "p2p", *flags, "--", *words)
    assert checked.code == 0, checked.stdout + checked.stderr


def test_two_peers_play_at_the_address_that_one_printed(processes):
    shutil.copy(ROOT / "maps/example.txt", "moja flota.txt")
    both = ("-bot", "random", "-timeout", 0, "-map", "moja flota.txt")
    server = processes.start("trio_arena.p2p", "-mode", "server", "-port", 0, *both)
    address = server.expect(r"listening on (\S+)\n")[1]
    client = processes.run("trio_arena.p2p", "-mode", "client", "-host", address, *both)
    assert (client.code, server.wait()) == (0, 0)
    assert "pudło" in client.stdout
    assert ("Wygrana" in client.stdout) != ("Wygrana" in server.stdout)


def test_every_client_takes_the_address_that_serve_printed(processes):
    names = ("rooms", "tictactoe", "warfare", "tournament", "game", "web")
    ports = [word for name in names for word in (f"--{name}-port", 0)]
    server = processes.start("trio_arena", "serve", *ports)
    server.expect("Play in a browser")

    def join(protocol, command, *words):
        address = server.expect(rf"(\S+) +python -m trio_arena.{protocol} client")[1]
        return processes.start(f"trio_arena.{protocol}", command, "--host", address, *words)

    for protocol in ("rooms", "tictactoe", "custom"):
        bot = join(protocol, "bot", "--bot", "random", "--against", "random")
        assert bot.wait() == 0, bot.stderr
    person = join("warfare", "client")
    person.type("login Łucja\nplayers\n")
    person.expect("Łucja")
    join("tournament", "client", "--name", "Łucja")
    server.expect("Łucja has joined")


def test_a_socket_error_is_told_in_words(processes):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        client = processes.run("trio_arena.warfare", "client", "--port", port)
        taken.listen()
        server = processes.run("trio_arena.p2p", "-mode", "server", "-port", port)
    assert client.code == server.code == 1
    assert f"127.0.0.1:{port}: connection refused" in client.stderr
    assert f"127.0.0.1:{port}: address already in use" in server.stderr


@pytest.mark.skipif(sys.platform == "linux", reason="Linux has the sandbox")
def test_the_sandbox_says_that_it_needs_linux(processes, tmp_path):
    write_bot(tmp_path / "entry" / "bot.py")
    bots = f"dir:{tmp_path / 'entry'}", "random"
    refused = processes.run("trio_arena", "match", "tictactoe", *bots, "--sandbox")
    assert refused.code != 0
    [line] = refused.stderr.splitlines()
    assert "Linux" in line
