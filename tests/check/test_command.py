import csv
import json
import socket
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from tests.check.subjects import command
from tests.processes import ROOT
from trio_arena.check.suites import SUITES
from trio_arena.cli import main


def run(*arguments):
    return CliRunner().invoke(main, ["check", *map(str, arguments)])


def test_a_correct_program_exits_0():
    result = run("tictactoe", "--case", "1", "--case", "tictactoe-06", "--", *command("tictactoe"))
    assert result.exit_code == 0
    assert result.stdout.endswith("Score: 100 of 100\n2 passed, 0 warned, 0 failed, 0 skipped\n")


def test_a_failure_exits_1_and_shows_what_was_expected_and_what_came():
    result = run("p2p", "--case", "6", "--", *command("p2p", "cp1250"))
    assert result.exit_code == 1
    assert "Expected: `pudło` in UTF-8" in result.stdout
    assert "Came:     `pud\\xb3o`" in result.stdout
    assert "server > start;" in result.stdout


def test_json_junit_and_html_tell_the_same(tmp_path):
    junit, html = tmp_path / "report.xml", tmp_path / "report.html"
    server = command("tictactoe", "oponnent", "overwrites", "<script>\x1b")
    cases = ["--case=1", "--case=3", "--case=13"]
    result = run("tictactoe", *cases, "--json", "--junit", junit, "--html", html, "--", *server)
    passed, warned, failed = json.loads(result.stdout)["cases"]
    assert [case["verdict"] for case in (passed, warned, failed)] == ["pass", "warn", "fail"]
    assert json.loads(result.stdout)["score"] == 66.7
    assert (failed["id"], passed["detail"]) == ("tictactoe-13", "")
    suite = ElementTree.parse(junit).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert suite.find("testcase/failure").get("message") == failed["detail"]
    page = html.read_text("utf-8")
    assert "1 passed, 1 warned, 1 failed" in page
    assert "&lt;script&gt;\\x1b" in page
    assert "<script" not in page


@pytest.mark.parametrize("protocol", ["p2p", "rooms"])
def test_a_program_that_cannot_start_exits_2_with_its_stderr(protocol):
    result = run(protocol, "--", sys.executable, "-S", "-c", "raise SystemExit('no\\x1b luck')")
    assert result.exit_code == 2
    assert "exited with code 1" in result.stderr
    assert "\nno\\x1b luck" in result.stderr


def test_a_server_that_is_not_running_exits_2(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where there is no program to be found
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        connect = ["rooms", "--connect", f"127.0.0.1:{unused.getsockname()[1]}"]
        alone, with_a_command = run(*connect), run(*connect, "--", "x")
    assert (alone.exit_code, with_a_command.exit_code) == (2, 2)
    assert "connection refused" in alone.stderr
    assert "not both" in with_a_command.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rooms"], "give the program's command after --"),
        (["rooms", "--", "./no-such-program"], "cannot start './no-such-program'"),
        (["rooms", "--case", "99", "--", "x"], "they run from rooms-01 to rooms-28"),
        (["rooms", "--connect", "127.0.0.1"], "HOST:PORT"),
        (["rooms", "--html", "no/such/folder.html", "--", "x"], "there is no folder"),
        (["rooms", "--patience", "1e300", "--", "x"], "at most 3600"),
        (["rooms", "--weight", "3=nan", "--", "x"], "must be a number from 0 to 1000"),
        (["rooms", "--weight", "3", "--", "x"], "CASE=WEIGHT"),
        (["class", "missing.toml"], "missing.toml: no such file"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(arguments, cause):
    result = run(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize("protocol", SUITES)
def test_the_cases_are_listed_and_counted_in_the_manual(protocol):
    ids = [line.split()[0] for line in run(protocol, "--list").stdout.splitlines()]
    assert ids == [f"{protocol}-{number:02}" for number in range(1, len(ids) + 1)]
    assert f"| `{protocol}` | {len(ids)} |" in (ROOT / "docs/guides/checking.md").read_text("utf-8")


def test_a_class_gets_a_table_and_duels(tmp_path):
    programs = {
        "Ann": command("p2p"),
        "=Bob<b>": command("p2p", "never-sinks"),
        "Cyd": ["./no-such-program"],
    }
    tables = [
        f'[[program]]\nname = "{n}"\ncommand = {json.dumps(c)}\n' for n, c in programs.items()
    ]
    (file := tmp_path / "class.toml").write_text(
        'protocol = "p2p"\nsandbox = false\n' + "".join(tables)
    )
    result = run("class", file, "--duel", "--case=8", "--case=12")
    assert result.exit_code == 1
    assert "=Bob<b> gave a false answer" in result.stdout
    rows = csv.DictReader((tmp_path / "class-results.csv").read_text("utf-8-sig").splitlines())
    columns = [
        "name",
        "p2p-08",
        "p2p-12",
        "started",
        "won by play",
        "won by forfeit",
        "false answers",
    ]
    assert [[row[column] for column in columns] for row in rows] == [
        ["Ann", "pass", "pass", "yes", "0", "2", "0"],
        ["'=Bob<b>", "pass", "fail", "yes", "0", "0", "2"],
        ["Cyd", "skip", "skip", "no", "0", "0", "0"],
    ]
    page = (tmp_path / "class-results.html").read_text("utf-8")
    assert "=Bob&lt;b&gt;" in page
    assert "=Bob<b>" not in page
