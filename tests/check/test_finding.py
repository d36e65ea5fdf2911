"""Which of a hand-in's programs is marked, and who gets no score."""

import json
import os
import shutil
import sys

import pytest
from click.testing import CliRunner

from tests.check.subjects import PROGRAMS
from tests.check.test_class import programs, run, scores, unchanged
from tests.processes import require
from tests.programs.packings import zipped
from tests.programs.samples import write
from trio_arena.cli import main

FREE = 'protocol = "warfare"\nsandbox = false\nsubmissions = "work/*"\n'
SERVER = (PROGRAMS / "serving.py").read_text() + (PROGRAMS / "warfare.py").read_text().replace(
    "from serving import", "#"
)
ECHO = """import socket, sys
client = socket.create_server(("127.0.0.1", int(sys.argv[1]))).accept()[0]
client.sendall(client.recv(99))
"""
PICKY = f"import sys\nif sys.argv.pop(1) != 'serve': sys.exit(1)\n{SERVER}"
CASES = ("--case=1-3", "--json")


@pytest.fixture(autouse=True)
def our_python(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def faulty(switch):
    return SERVER.replace("set(sys.argv[2:])", f"{{{switch!r}}}")


def lay_out(folder, students, settings=""):
    for name, files in students.items():
        write(folder / "work" / name, files)
    return write(folder, {"class.toml": FREE + settings}) / "class.toml"


def test_the_best_of_several_is_marked_and_0_is_only_for_a_confirmed_fault(tmp_path):
    old = {"week8/server.py": faulty("allows-twins")}
    students = {
        "later": {**old, "week9/game.py": SERVER},
        "broken": {"week3/server.py": ECHO, "week9/game.py": f"{SERVER}\ndef"},
        "needy": {**old, "week9/game.py": f"import absent\n{SERVER}"},
        "rust": {"server.rs": "shoot", "plot.py": "def"},
    }
    result = run(lay_out(tmp_path, students), *CASES)
    assert scores(result) == {"later": 100, "broken": 0, "needy": None, "rust": None}
    reports = programs(result)
    assert reports["later"]["notes"][:2] == [
        "It starts in `week9/game.py`.",
        "Also tried, and no better: `week8/server.py`.",
    ]
    assert reports["needy"]["doubt"].startswith(
        "week9/game.py may be its real program, and it uses"
    )


def test_the_run_ends_with_lines_that_settle_each_doubt(tmp_path):
    file = lay_out(tmp_path, {"ann": {"src/game.py": PICKY}, 'b"ob': {"report.pdf": ""}})
    first = run(file, *CASES)
    assert scores(first) == {"ann": None, 'b"ob': None}
    lines = first.stderr[first.stderr.index("# No score yet for 2 of 2") :]
    file.write_text(FREE + lines)
    assert scores(pasted := run(file, *CASES)) == scores(first)
    assert not unchanged(pasted)

    lines = lines.replace(
        '# command = "python3 ./src/game.py', 'command = "python3 ./src/game.py serve'
    )
    file.write_text(FREE + "score = 12.5".join(lines.rsplit("# score = 0", 1)))
    settled = run(file, *CASES)
    assert scores(settled) == {"ann": 100, 'b"ob': 12.5}
    assert (settled.exit_code, "No score yet" in settled.stderr) == (0, False)


def test_the_teachers_command_runs_where_its_file_is_and_finds_no_fault_without_it(tmp_path):
    students = {
        "deep": {"report.pdf": "", "week1/game.py": "", "week9/game.py": SERVER},
        "renamed": {"server.py": SERVER},
        "dead": {"game.py": "1 / 0"},
    }
    result = run(lay_out(tmp_path, students, 'command = "python3 game.py {port}"'), *CASES)
    assert scores(result) == {"deep": 100, "renamed": None, "dead": 0}


SPY = """import os
seen = sorted(os.path.join(at, name) for at, _, names in os.walk(".") for name in names)
raise SystemExit(f"sees {seen}")
"""


def test_a_command_with_no_directory_sees_no_other_students_files(tmp_path):
    require(shutil.which("bwrap"), "needs bubblewrap")
    files = {"all/ann/a.py": SPY, "all/ann/data.txt": "", "all/bob.py": SPY, "marks.csv": ""}
    commands = {"ann": "python3 all/{name}/a.py {port}", "bob": "python3 all/{name}.py {port}"}
    tables = [f'[[program]]\nname = "{n}"\ncommand = "{c}"\n' for n, c in commands.items()]
    write(tmp_path, {**files, "class.toml": "".join(['protocol = "warfare"\n', *tables])})
    ann, bob = programs(run(tmp_path / "class.toml", *CASES)).values()
    assert "sees ['./all/ann/a.py', './all/ann/data.txt']" in ann["not_started"]
    assert "sees ['./all/bob.py']" in bob["not_started"]
    assert bob["score"] is None


# It fails if another start of it writes the same file meanwhile.
KEEPS_A_FILE = """import os, socket, sys, time
mine = str(os.getpid())
open("owner.txt", "w").write(mine)
accept = socket.socket.accept
def accept_if_alone(self):
    client = accept(self)
    time.sleep(0.2)
    return client if open("owner.txt").read() == mine else os._exit(1)
socket.socket.accept = accept_if_alone
"""


@pytest.mark.parametrize("command", [(), ("--", "python3", "game.py", "{port}")])
def test_a_program_that_writes_in_its_folder_does_not_trip_over_itself(tmp_path, command):
    folder = write(tmp_path / "own", {"game.py": KEEPS_A_FILE + SERVER})
    words = ["check", "warfare", "--folder", str(folder), "--jobs=3", *CASES, *command]
    assert json.loads(CliRunner().invoke(main, words).stdout)["score"] == 100
    assert (folder / "owner.txt").exists() == bool(command)


USES_C = """#include "sum.h"
#include <cstdio>
int main() { std::printf("login shoot players %d", sum()); return 3; }
"""


def test_cpp_may_use_c_and_a_failure_to_link_or_a_damaged_jar_is_no_0(tmp_path):
    require(shutil.which("g++"), "needs g++")
    header = {"sum.h": '#ifdef __cplusplus\nextern "C"\n#endif\nint sum(void);', "main.cpp": USES_C}
    jar = bytearray(zipped({"META-INF/MANIFEST.MF": "Main-Class: A\n" * 20}))
    jar[30 + len("META-INF/MANIFEST.MF")] = 0xFF
    students = {
        "mixed": {
            **header,
            "sum.c": '#include "sum.h"\nint sum(void) { int new = 42; return new; }',
        },
        "unlinked": header,
        "wrong": {"main.cpp": USES_C.replace('#include "sum.h"', "")},
        "jar": {"server.jar": bytes(jar)},
    }
    reports = programs(run(lay_out(tmp_path, students), "--case=1", "--json"))
    assert "players 42" in reports["mixed"]["not_started"]
    assert "its source compiles" in reports["unlinked"]["doubt"]
    assert [reports[name]["score"] for name in ("unlinked", "wrong", "jar")] == [None, 0, None]


def test_a_score_under_a_mistyped_name_is_refused(tmp_path):
    file = lay_out(tmp_path, {"ann_502": {"a.py": ""}}, '[[program]]\nname = "ann_520"\nscore = 40')
    assert "Is it ann_502?" in run(file).stderr
    file.write_text(file.read_text().replace("ann_520", "absent bob"))
    assert scores(run(file, *CASES))["absent bob"] == 40


def test_the_table_replaces_an_older_table_and_no_other_file(tmp_path):
    file, links = lay_out(tmp_path, {"ann": {"report.pdf": ""}}), tmp_path / "links.csv"
    for _ in range(2):
        assert "wrote" in run(file, "--csv", links).stderr
    links.write_text("name,token\nann,1\n")
    assert (run(file, "--csv", links).exit_code, links.read_text()) == (2, "name,token\nann,1\n")
