import csv
import json
import os
import re
import shutil
import signal
import socket
import sys
import time
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from tests.check.submissions import CLASS, hand_in, hand_in_a_server, hand_in_the_class, write
from tests.processes import PATIENCE, require
from trio_arena.check.orders import CheckOrder, decode, encode
from trio_arena.check.ports import claim_port
from trio_arena.check.results import Report
from trio_arena.check.subject import Subject
from trio_arena.check.submission import check_submission
from trio_arena.cli import main

FOLDER = 'submissions = "submissions/*"\n'
#: The sandbox costs a process for each student, so only the tests that are about it have it.
FREE = f"sandbox = false\n{FOLDER}"


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    """A version manager's `python3` takes several times as long to start."""
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def run(file, *arguments):
    return CliRunner().invoke(main, ["check", "class", *map(str, (file, *arguments))])


def unchanged(result):
    return set(re.findall(r"\] (.*?): .* \(unchanged\)", result.stderr))


def programs(result):
    assert result.stdout, result.stderr
    return {program["program"]: program for program in json.loads(result.stdout)["programs"]}


def scores(result):
    return {name: program["score"] for name, program in programs(result).items()}


@pytest.mark.timeout(900)
def test_a_class_is_built_and_marked_though_killed_half_way(tmp_path, processes):
    require(shutil.which("javac") and shutil.which("node"), "needs a JDK and Node.js")
    file, cases = hand_in_the_class(tmp_path), ["--case=6", "--case=12", "--jobs=4"]
    first = processes.start("trio_arena", "check", "class", file, *cases)
    deadline = time.monotonic() + 6 * PATIENCE
    while len(done := list(tmp_path.glob("class-results/*.html"))) < len(CLASS) // 2:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert first.stop(signal.SIGKILL) == -signal.SIGKILL

    resumed = run(file, *cases, "--json", "--junit", tmp_path / "junit.xml")
    assert {page.stem for page in done} <= unchanged(resumed) < CLASS.keys()
    marks = dict.fromkeys(CLASS, 100) | dict.fromkeys(["dee", "fay", "ivy"], 50)
    marks |= dict.fromkeys(["hal", "kim", "rex"], 0)
    assert (scores(resumed), resumed.exit_code) == (marks, 1)
    assert re.search(r"Ships.java:\d+: error: ", programs(resumed)["hal"]["not_started"])
    assert "SyntaxError" in programs(resumed)["rex"]["not_started"]
    assert "As the client it needs `-host HOST`." in programs(resumed)["jan kowalski"]["notes"]
    table = (tmp_path / "class-results.csv").read_bytes()
    assert table.startswith(b"\xef\xbb\xbfname,score,")
    rows = csv.DictReader(table.decode("utf-8-sig").splitlines())
    assert {row["name"]: float(row["score"]) for row in rows} == marks
    tests = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    assert {test.get("classname") for test in tests} == CLASS.keys()
    assert [case["cause"] for case in programs(resumed)["hal"]["cases"]] == [None, "p2p-06"]

    hand_in(tmp_path / "submissions" / "dee", "py")
    file.write_text(file.read_text() + "[weights]\n12 = 3\n")
    again = run(file, *cases, "--json")
    assert CLASS.keys() - unchanged(again) == {"dee"}
    assert scores(again) == marks | {"dee": 100, "fay": 25, "ivy": 75}


def test_a_student_gets_a_page_and_a_gradescope_file_whatever_else_cannot_be_written(tmp_path):
    hand_in(tmp_path / "submissions" / "a<b>", "py", "never-surrenders")
    hand_in(tmp_path / "submissions" / "bob", "py")
    file = write(tmp_path / "class.toml", f'protocol = "p2p"\nrole = "server"\n{FREE}')
    (tmp_path / "class-results.csv").mkdir()
    cases = [f"--case={number}" for number in (1, 17, 18, 31)]
    result = run(file, *cases, "--gradescope", tmp_path / "results.json")
    assert "could not write" in result.stderr
    assert "a&lt;b&gt;" in (tmp_path / "class-results.html").read_text("utf-8")
    page = (tmp_path / "class-results" / "a_b_.html").read_text("utf-8")
    assert "Score 25 of 100" in page
    assert re.search(r"p2p-17.*costs 75.*same cause.*p2p-18.*p2p-31.*Passed", page, re.DOTALL)
    assert (page.count("<dt>Expected"), "bob" in page) == (1, False)
    graded = json.loads((tmp_path / "results-a_b_.json").read_text("utf-8"))
    assert graded["score"] == 25
    points = [(test["score"], test["max_score"], test["status"]) for test in graded["tests"]]
    assert points == [(25, 25, "passed"), *[(0, 25, "failed")] * 3]


def test_a_changed_file_or_setting_is_checked_again_wherever_it_lies(tmp_path):
    game = hand_in(tmp_path / "elsewhere", "py")
    text = f'protocol = "p2p"\n[[program]]\nname = "a"\ncommand = ["python3", "-S", "{game}"]\n'
    text = f"sandbox = false\n{text}"
    file = write(tmp_path / "course" / "class.toml", text)

    def is_kept(*more):
        return bool(unchanged(run(file, "--case=1", *more)))

    assert [is_kept(), is_kept(), is_kept("--fresh")] == [False, True, False]
    hand_in(game.parent, "py", "quiet")
    assert not is_kept()
    file.write_text(text + 'role = "server"')
    assert not is_kept()
    for kept in file.parent.glob("class-results/.kept/*"):
        kept.write_bytes(kept.read_bytes()[:50])
    assert [is_kept(), is_kept()] == [False, True]


def test_archives_single_files_builds_and_a_command_for_each_role(tmp_path):
    handed = tmp_path / "submissions"
    game = hand_in(tmp_path / "draft", "py")
    write(handed / "single.py", game.read_text("utf-8"))
    shutil.make_archive(handed / "zipped", "zip", tmp_path, "draft")
    shutil.make_archive(handed / "moodle/work", "zip", tmp_path, "draft")
    for name in ("broken.zip", "notes.txt", "empty/report.pdf", "moodle/a.pdf", "tarred.tar.gz"):
        write(handed / name, "?")
    for name in ("built", "roles"):
        hand_in(handed / name, "py")
    overrides = """
        [[program]]
        name = "built"
        build = "mv game.py made.py && echo done"
        command = "python3 made.py"
        [[program]]
        name = "roles"
        server-command = "python3 game.py -mode server -port {port} -map {map}"
        client-command = "python3 game.py -mode client -port {port} -map {map}"
    """
    file = write(tmp_path / "class.toml", f'protocol = "p2p"\n{FREE}{overrides}')
    marks = dict.fromkeys(["single", "zipped", "moodle", "built", "roles"], 100)
    result = run(file, "--case=1", "--case=2", "--json")
    assert scores(result) == marks | dict.fromkeys(["broken", "empty", "tarred"])
    assert "tarred.tar.gz is not one" in programs(result)["tarred"]["doubt"]
    assert re.search(
        r"Left out, .*: submissions.notes.txt\n.* only 2 of the 43 cases", result.stderr
    )


def test_a_missing_compiler_gives_no_mark_and_is_not_kept(tmp_path, monkeypatch):
    write(tmp_path / "submissions" / "ann" / "main.go", "func main() {}")
    monkeypatch.setenv("PATH", str(tmp_path))
    file = write(tmp_path / "class.toml", f'protocol = "rooms"\nsandbox = false\n{FOLDER}')
    earlier = write(tmp_path / "results.json", "{}")
    result = run(file, "--json", "--gradescope", earlier)
    assert ("there is no score" in result.stderr, earlier.exists()) == (True, False)
    (ann,) = programs(result).values()
    assert (ann["score"], ann["not_started"]) == (None, "this machine has no go; install go")
    assert not unchanged(run(file))


def test_a_build_is_tried_again_if_its_script_changes_or_it_was_killed(tmp_path):
    hand_in(tmp_path / "submissions" / "ann", "py")
    script, builds = tmp_path / "tools" / "build.sh", tmp_path / "builds.txt"
    build = f"build = 'sh \"{script}\" 2>&1 && echo built >> {builds}'\n"
    file = write(tmp_path / "class.toml", f'protocol = "p2p"\nsandbox = false\n{FOLDER}{build}')

    def twice(text):
        write(script, text)
        results = [run(file, "--case=1", "--json") for _ in range(2)]
        return scores(results[0])["ann"], [bool(unchanged(each)) for each in results]

    assert twice("kill -9 $$") == (None, [False, False])
    assert twice("echo No space left, and could not transfer artifact; false") == (0, [False, True])
    assert twice("true") == twice("echo done") == (100, [False, True])
    assert builds.read_text().split() == ["built", "built"]


@pytest.mark.parametrize("sandbox", [False, True])
def test_the_way_that_a_server_takes_its_port_is_found(tmp_path, sandbox):
    require(not sandbox or shutil.which("bwrap"), "needs bubblewrap")
    with claim_port() as fixed:
        ports = {"ann": fixed, "bob": "int(sys.argv[sys.argv.index('--port') + 1])"}
        ports |= {"cyd": "(socket.inet_pton(socket.AF_INET, sys.argv[1]), int(sys.argv[2]))[1]"}
        for name, port in (dict.fromkeys(["ann", "bob"], fixed) if sandbox else ports).items():
            hand_in_a_server(tmp_path / "submissions" / name, "tictactoe", str(port))
        file = write(tmp_path / "class.toml", f'protocol = "tictactoe"\n{FOLDER}')
        result = run(
            file, "--case=2", "--case=4", "--json", "--sandbox" if sandbox else "--no-sandbox"
        )
    assert set(scores(result).values()) == {100}
    assert f"always listens on port {fixed}" in programs(result)["ann"]["notes"][1]
    if not sandbox:
        ways = [programs(result)[name]["notes"][1] for name in ("bob", "cyd")]
        assert ways == ["It takes its port after `--port`.", "It takes its port after its host."]


PROBE = """
import os, socket
def can(action):
    try:
        action()
    except OSError:
        return False
    return True
reached = [
    can(lambda: open({secret!r}).close()),
    can(lambda: socket.create_connection(("127.0.0.1", {port}), 5).close()),
    "PLANTED" in os.environ,
]
can(lambda: open({trace!r}, "w").close())
assert not any(reached), reached
open("its-own.log", "w").close()
open("handed-in.log", "a").close()
"""


def test_the_sandbox_holds_builds_checks_and_duels(tmp_path, monkeypatch):
    require(shutil.which("bwrap"), "needs bubblewrap")
    monkeypatch.setenv("PLANTED", "1")
    secret, trace = write(tmp_path / "secret", "x"), tmp_path / "trace"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probe = PROBE.format(secret=str(secret), trace=str(trace), port=listener.getsockname()[1])
        for name, switches in (("ann", ""), ("bob", "overwrites-map from-the-end")):
            game = hand_in(tmp_path / "submissions" / name, "py", switches)
            write(game, "import probe\n" + game.read_text("utf-8"))
            write(game.with_name("probe.py"), probe)
            write(game.with_name("handed-in.log"), "")
        text = f'protocol = "p2p"\n{FOLDER}build = "python3 probe.py && rm its-own.log"\n'
        file = write(tmp_path / "class.toml", text)
        held = run(file, "--case=1", "--case=9", "--duel", "--json")
        assert (scores(held), trace.exists()) == ({"ann": 100, "bob": 50}, False)
        assert [duel["culprit"] for duel in json.loads(held.stdout)["duels"]] == [None, None]
        free = programs(run(file, "--no-sandbox", "--json"))
    assert "[True, True, True]" in free["ann"]["not_started"]
    assert trace.exists()


async def test_an_order_and_its_report_are_plain_data(tmp_path):
    folder = hand_in(tmp_path / "ann", "py", "pudlo").parent
    subject = Subject(directory=folder, roles=("server",))
    order = CheckOrder(protocol="p2p", name="ann", subject=subject, cases=("p2p-06",))
    assert decode(encode(order), CheckOrder) == order
    report = await check_submission(order)
    assert (report.score, decode(encode(report), Report)) == (0, report)


@pytest.mark.parametrize("flag", ["--csv", "--html", "--junit"])
def test_a_report_replaces_an_earlier_one_and_no_other_file(flag, tmp_path):
    hand_in(tmp_path / "submissions" / "bob", "py")
    settings = f'protocol = "p2p"\nrole = "server"\n{FREE}'
    file = write(tmp_path / "class.toml", settings)
    refused = run(file, flag, file)
    assert (refused.exit_code, file.read_text()) == (2, settings)
    assert "class.toml is there already" in refused.stderr
    for _ in range(2):
        assert "wrote" in run(file, "--case=1", flag, tmp_path / "report").stderr
