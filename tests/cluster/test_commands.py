"""Each command on a worker that cannot see the host's folders."""

import json
import re
import shutil
import subprocess
import sys
from string import Template

import pytest
from click.testing import CliRunner

from tests.check.subjects import PROGRAMS
from tests.cluster.bots import write_bot
from tests.processes import ROOT, Processes, require
from trio_arena.cli import main

pytestmark = pytest.mark.timeout(900)

PATIENT = ("--move-seconds", 0)


def report(process):
    assert process.code == 0, process.stderr
    return json.loads(process.stdout)


def games_by_worker(fields):
    return {worker["name"]: worker["games"] for worker in fields.pop("workers")}


def untimed(fields):
    return {name: value for name, value in fields.items() if name != "move_ms"}


def write_game(file):
    template = Template((ROOT / "trio_arena/templates/game.py.template").read_text())
    file.write_text(template.substitute(file=file.name, kind="Pig", name="pig"))


def test_a_folder_is_sent_and_built_once_and_plays_a_game_from_a_file(lab, host, arena, tmp_path):
    write_game(host / "pig.py")
    builds = tmp_path / "builds"
    said = f"print(open('built.txt').read(), os.path.exists({str(host)!r}), file=sys.stderr)"
    bot = write_bot(host / "mine", each_move=said, build=f"cp data.txt built.txt; pwd >> {builds}")
    (host / "mine/data.txt").write_text("opening book")
    match = ("match", "pig.py:Pig", bot, "pig.py:Careful", "-n", 12, "--seed", 3, *PATIENT)

    there = arena(*match, "--json", "--cluster", lab.address, "--data", host / "store", "-v")
    assert re.search(r"\[mine game \d+ move \d+\] opening book False", there.stderr)
    again = arena(*match, "--cluster", lab.address)
    assert re.search(r"Name +Threads +Games +Forfeits on time\nfar +2 +12 +0\n", again.stdout)
    [place] = builds.read_text().split()
    assert place.startswith(str(lab.folder / "far"))

    fields = report(there)
    assert games_by_worker(fields) == {"far": 12}
    assert fields["forfeits"] == [0, 0]
    assert untimed(fields) == untimed(report(arena(*match, "--json")))
    stored = report(arena("games", "--data", host / "store", "--json"))
    assert len(stored) == 12
    logs = [arena("replay", stored[0]["id"], "--data", host / "store", "--log", s) for s in (0, 1)]
    assert any("opening book False" in each.stdout for each in logs)


def test_what_a_bot_writes_does_not_reach_the_next_run(lab, host, arena):
    first = "print(os.path.exists('note'), file=sys.stderr); open('note', 'w')"
    match = ("match", "tictactoe", write_bot(host / "a", first=first), "random", "-n", 1, *PATIENT)
    for _ in range(2):
        said = arena(*match, "-v", "--cluster", lab.address).stderr
        assert re.findall("True|False", said) == ["False"]
    assert not list(lab.folder.glob("far/parcels/job-*"))


def test_solo_with_a_bot_that_learns_gives_what_it_gives_here(lab, arena):
    solo = ("solo", "battleships-classic", "adaptive", "-n", 4, "--seed", 1, "--json", *PATIENT)
    fields = report(arena(*solo, "--cluster", lab.address))
    assert games_by_worker(fields) == {"far": 4}
    assert untimed(fields) == untimed(report(arena(*solo)))


def test_two_hosts_together_get_no_more_games_at_once_than_threads(lab, host, processes, tmp_path):
    notes = tmp_path / "notes"
    note = f"print({{}}, file=open({str(notes)!r}, 'a'), flush=True)"
    bot = write_bot(host / "a", each_move=f"{note.format(1)}; time.sleep(0.05); {note.format(-1)}")
    match = ("match", "tictactoe", bot, "random", "-n", 12, *PATIENT, "--cluster", lab.address)
    hosts = [processes.start("trio_arena", *match, cwd=host) for _ in range(2)]
    assert [each.wait() for each in hosts] == [0, 0]
    steps = list(map(int, notes.read_text().split()))
    assert max(sum(steps[:end]) for end in range(len(steps))) <= 2


def test_forfeits_on_time_are_counted_for_the_worker(lab, host, arena):
    slow = write_bot(host / "slow", each_move="time.sleep(300 * (len(message['legal']) < 8))")
    flags = ("-n", 2, "--move-seconds", 0.2, "--start-seconds", 60, "--cluster", lab.address)
    [worker] = report(arena("match", "tictactoe", slow, "random", *flags, "--json"))["workers"]
    assert (worker["games"], worker["forfeits_on_time"]) == (2, 2)


def test_a_broken_bot_and_a_broken_game_are_blamed_and_not_the_worker(lab, host, arena):
    broken = write_bot(host / "broken", build="echo no such luck; false")
    done = arena("match", "tictactoe", broken, "random", "--cluster", lab.address)
    assert done.code == 2
    assert "no such luck" in done.stderr
    assert "Worker" not in done.stderr

    write_game(game := host / "pig.py")
    game.write_text(game.read_text().replace("self.rng.randint(1, 6)", "1 // 0"))
    done = arena("match", "pig.py:Pig", "random", "random", "--cluster", lab.address)
    assert done.code == 1
    assert "the game failed: ZeroDivisionError" in done.stderr


def test_a_class_is_checked_and_duels(lab, host, arena):
    for name in ("ann", "bob"):
        shutil.copytree(PROGRAMS, host / name)
    (host / "class.toml").write_text(
        f'protocol = "p2p"\nsubmissions = "[ab]*"\ncommand = "{sys.executable} -S p2p.py"\n'
    )
    flags = ("--case=6", "--duel", "--json", "--cluster", lab.address)
    fields = report(arena("check", "class", "class.toml", *flags))
    assert [each["score"] for each in fields["programs"]] == [100, 100]
    assert len(fields["duels"]) == 2
    assert [(each["checks"], each["games"]) for each in fields["workers"]] == [(2, 2)]


def test_a_launcher_outside_the_students_folders_is_shown_and_sent(lab, host, arena):
    shutil.copytree(PROGRAMS, host / "tools")
    for name in ("ann", "bob"):
        (host / name).mkdir()
    command = f"{sys.executable} -S {host}/tools/p2p.py"
    (host / "class.toml").write_text(
        f'protocol = "p2p"\nsubmissions = "[ab]*"\ncommand = "{command}"\n'
    )
    check = ("check", "class", "class.toml", "--case=6", "--json")
    here = report(arena(*check))
    there = arena(*check, "--duel", "--cluster", lab.address)
    for fields in (here, report(there)):
        assert [each["score"] for each in fields["programs"]] == [100, 100]
    assert len(report(there)["duels"]) == 2


def test_tls(new_lab, arena, tmp_path, monkeypatch):
    require(shutil.which("openssl"), "needs openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=arena"]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    keys = {"CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        keys |= {f"{role}__CERT": certificate, f"{role}__KEY": key}
    match = ("match", "tictactoe", "random", "random", "-n", 10, "--json", "--cluster")
    with monkeypatch.context() as patch:
        patch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "True")
        for name, file in keys.items():
            patch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name}", str(file))
        new_lab.start_scheduler("--protocol", "tls")
        new_lab.start_workers("secure")
        assert new_lab.address.startswith("tls://")
        assert games_by_worker(report(arena(*match, new_lab.address))) == {"secure": 10}
    keyless = arena(*match, new_lab.address)
    assert keyless.code == 1
    assert "cannot reach a scheduler" in keyless.stderr


@pytest.mark.parametrize("address", ["lab", "http://lab:8787", "lab:0", ":8786"])
def test_what_is_no_address_is_refused(dask, address):
    done = CliRunner().invoke(main, ["solo", "battleships", "--cluster", address])
    assert done.exit_code == 2
    assert "tcp://HOST:8786" in done.stderr


def test_dask_is_not_imported_without_the_flag(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    match = ("match", "tictactoe", "random", "random", "-n", 2, "-j", 1)
    done = Processes(tmp_path).run("trio_arena", *match)
    imported = set(re.findall(r"\| +([\w.]+)\n", done.stderr))
    assert "trio_arena.cli.machines" in imported
    assert not imported & {"dask", "distributed", "trio_arena.cluster"}


@pytest.mark.parametrize("address", ["tcp://192.0.2.1:8786", "teacher.invalid:8786"])
def test_a_scheduler_elsewhere_needs_tls_or_trust(dask, address):
    """It is refused as the flags are read, so nothing is dialled."""
    refused = CliRunner().invoke(main, ["league", "absent.toml", "--cluster", address])
    assert refused.exit_code == 2
    assert all(way in refused.stderr for way in ("tls://", "--trust-network"))
    for more in ([address, "--trust-network"], ["tls://teacher.invalid:8786"], ["[::1]:8786"]):
        passed = CliRunner().invoke(main, ["league", "absent.toml", "--cluster", *more])
        assert "absent.toml: no such file" in passed.stderr
