"""Workers and schedulers that go away, and workers that lack something."""

import json
import os
import shutil
import signal
from urllib.request import urlopen

import pytest

from tests.cluster.bots import write_bot, write_league
from tests.cluster.lab import until
from tests.leftovers import assert_all_end
from tests.processes import ROOT, require

pytestmark = pytest.mark.timeout(900)


def hanging(file):
    """The ids of the bots that hang, once there are any."""
    return until(lambda: file.exists() and list(map(int, file.read_text().split())))


def test_a_league_outlives_ctrl_c_its_scheduler_and_a_worker(new_lab, host, arena, processes):
    lab, file, hung = new_lab, write_league(host), host / "hung"
    lab.start_scheduler()
    league = ("trio_arena", "league", file, "--json", "--cluster", lab.address)

    running = processes.start(*league)
    running.expect(f"Waiting for a worker. Start one with: dask worker {lab.address}")
    lab.start_workers("first", env={"HANG": str(hung)})
    bots = hanging(hung)
    assert running.stop(signal.SIGINT) == 130
    assert_all_end(bots)

    hung.unlink()
    running = processes.start(*league)
    bots = hanging(hung)
    lab.kill("scheduler")
    assert running.wait() == 1
    running.expect(f"the scheduler at {lab.address} is lost .*Run it again to go on.")
    lab.kill("first")
    assert_all_end(bots)

    lab.start_scheduler()
    lab.start_workers("steady")
    fields = json.loads(arena(*league[1:]).stdout)
    del fields["workers"]
    assert fields == json.loads(arena("league", file, "--json", "--no-store").stdout)


@pytest.mark.parametrize("bots_first", [False, True])
def test_a_killed_workers_games_count_once(new_lab, host, arena, processes, bots_first):
    lab, file, hung = new_lab, write_league(host), host / "hung"
    lab.start_scheduler()
    lab.start_workers("doomed", env={"HANG": str(hung), "HANG_IN": "3"})
    running = processes.start("trio_arena", "league", file, "--json", "--cluster", lab.address)
    bots = hanging(hung)
    if bots_first:  # as when a machine shuts down
        os.kill(bots[0], signal.SIGTERM)
        assert_all_end(bots[:1])
    lab.kill("doomed")
    assert_all_end(bots)
    lab.start_workers("late")
    assert running.wait() == 0

    fields = json.loads(running.stdout)
    games = {worker["name"]: worker["games"] for worker in fields.pop("workers")}
    assert games["doomed"] > 0
    assert games["doomed"] + games["late"] == 120
    assert fields == json.loads(arena("league", file, "--json", "--no-store").stdout)
    assert len(json.loads(arena("games", "--json", "--limit", 1000).stdout)) == 120


def test_unfit_workers_are_named_and_cost_no_forfeit(new_lab, host, arena, processes, tmp_path):
    require(shutil.which("node"), "needs Node.js")
    lab, older = new_lab, tmp_path / "older"
    shutil.copytree(ROOT / "trio_arena", older / "trio_arena")
    with (older / "trio_arena/__init__.py").open("a") as file:
        file.write('__version__ = "0.0.9"\n')
    lab.start_scheduler()
    lab.start_workers("old", env={"PYTHONPATH": str(older)})
    lab.start_workers("bare", env={"PATH": str(tmp_path / "nothing"), "NO_LIBRARY": "1"})
    (host / "js").mkdir()
    shutil.copy(ROOT / "bots/starter.js", host / "js/bot.js")
    tried = host / "tried"
    lacking = f"if 'NO_LIBRARY' in os.environ: open({str(tried)!r}, 'w'); import a_library"
    needy = write_bot(host / "needy", first=lacking)
    flags = ("random", "-n", 6, "--move-seconds", 0, "--json", "--cluster", lab.address)

    alone = arena("match", "tictactoe", "dir:js", *flags, "--sandbox")
    assert alone.code == 1
    assert "Worker old is not used: it has Trio Arena 0.0.9" in alone.stderr
    assert "no worker can go on" in alone.stderr
    assert "bare is not used: the sandbox needs bubblewrap" in alone.stderr

    lab.start_workers("good")
    for bot, problem in (
        ("dir:js", "Worker bare cannot run js: this machine has no node"),
        (needy, "Worker bare cannot run needy: .* No module named 'a_library'"),
    ):
        with lab.occupying("good"):
            done = processes.start("trio_arena", "match", "tictactoe", bot, *flags, cwd=host)
            until(tried.exists) if bot == needy else done.expect(problem)
        assert done.wait() == 0
        done.expect(problem)
        fields = json.loads(done.stdout)
        assert fields["forfeits"] == [0, 0]
        assert {w["name"]: w["games"] for w in fields["workers"]} == {
            "old": 0,
            "bare": 0,
            "good": 6,
        }


def test_a_server_goes_on_without_its_scheduler_and_reconnects(new_lab, host, arena, processes):
    require(shutil.which("bwrap"), "needs bubblewrap")
    lab, file = new_lab, host / "contest.toml"
    file.write_text(
        'game = "tictactoe"\nmove-seconds = 30\ngames-per-pairing = 4\n[bots]\nrandom = "random"\n'
    )
    write_bot(host / "mine")
    [member] = json.loads(arena("members", "add", "ann", "--json").stdout)
    lab.start_scheduler()
    flags = ("--only", "web", "--web-port", 0, "--contest", file, "--cluster", lab.address)
    server = processes.start("trio_arena", "serve", *flags)
    url = f"http://127.0.0.1:{server.port}"
    lab.start_workers("first")
    lab.kill("scheduler", "first")
    with urlopen(url) as page:
        assert page.status == 200

    token = ("--token", member["token"])
    handing_in = processes.start("trio_arena", "submit", host / "mine", "--to", url, *token)
    server.expect("version 1 of ann must wait, and will try again: cannot reach a scheduler")
    lab.start_scheduler()
    lab.start_workers("second")
    server.expect("version 1 of ann can go on again")
    assert handing_in.wait() == 0
    until(lambda: json.loads(arena("games", "--json").stdout))
    assert server.stop() == 0
    server.expect(r"second +1 +[1-9]\d* +0\n")

    finals = json.loads(arena("contest", "close", file, "--json", "--cluster", lab.address).stdout)
    assert [(w["name"], w["games"]) for w in finals["workers"]] == [("second", 4)]


_ADAPTING = """
import sys, threading
from distributed import Scheduler, SpecCluster, Worker

local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
worker = {"nthreads": 1, "local_directory": ".", **local}
with SpecCluster(
    scheduler={"cls": Scheduler, "options": local}, worker={"cls": Worker, "options": worker}
) as cluster:
    cluster.adapt(minimum=0, maximum=2, interval="100ms")
    print("at", cluster.scheduler_address, len(cluster.workers), flush=True)
    threading.Event().wait()
"""


def test_an_adaptive_cluster_grows_from_no_workers(host, arena, processes):
    file = write_league(host)
    (host / "adapting.py").write_text(_ADAPTING)
    address = processes.start("adapting", cwd=host).expect(r"at (tcp\S+) 0\n")[1]
    fields = json.loads(arena("league", file, "--json", "--no-store", "--cluster", address).stdout)
    assert sum(worker["games"] for worker in fields.pop("workers")) == 120
    assert fields == json.loads(arena("league", file, "--json", "--no-store").stdout)
