"""A small part of the two demonstrations, `packed_class` and `java_projects`."""

import shutil

import pytest

from tests.check import java_projects
from tests.check.packed_class import (
    PLAYERS,
    a_client_and_a_server,
    forty,
    hand_in,
    mark,
    starter,
)
from tests.processes import require
from tests.programs import packings
from tests.programs.samples import need, write
from trio_arena.referee.bot_folder import read_bot_folder, rivals_of


@pytest.fixture(autouse=True)
def tools():
    for tool in ("bwrap", "javac", "g++"):
        need(tool)


def test_each_language_meets_every_layout_and_wrapping_in_the_class_of_forty():
    students = list(forty())
    assert len(set(students)) == 40
    for language in PLAYERS:
        layouts, wrappings = zip(*(s[1:] for s in students if s[0] == language), strict=True)
        assert {*layouts} == {*packings.LAYOUTS[language], a_client_and_a_server}
        assert {*wrappings} == {*packings.WRAPPINGS}


def test_packed_programs_get_full_marks(tmp_path):
    need("go")
    folder, moodle, canvas, *_ = packings.WRAPPINGS
    students = [
        ("python", packings.a_python_package, moodle),
        ("java", packings.saved_on_windows, canvas),
        ("go", packings.go_packages_without_go_mod, folder),
        ("cpp", packings.a_makefile, canvas),
    ]
    assert [each["score"] for each in mark(tmp_path, students, "--case=3")["programs"]] == [100] * 4


def test_a_client_and_a_server_are_one_program_in_checks_and_in_duels(tmp_path):
    students = [("cpp", x, packings.as_a_folder) for x in (a_client_and_a_server, packings.plain)]
    results = mark(tmp_path, students, "--case=3", "--duel", "--no-sandbox")
    assert [each["score"] for each in results["programs"]] == [100, 100]
    assert [duel["culprit"] for duel in results["duels"]] == [None, None]


async def test_a_contest_accepts_a_packed_starter_and_names_a_requirement_that_it_lacks(tmp_path):
    def needy(program):
        return {"bot.py": f"import absent\n{program.text}", "requirements.txt": "absent==1.0"}

    entries = [
        ("python", packings.a_python_package, packings.zip_beside_a_report),
        ("python", needy, packings.zip_in_a_zip),
    ]
    good, bad = await hand_in(tmp_path, entries)
    assert (good["accepted"], bad["accepted"]) == (True, False)
    assert "It starts in my work/ships/__main__.py." in good["log"]
    assert "requirements.txt asks for absent, which this server does not have" in bad["log"]


def test_a_bot_starts_in_its_launcher_and_not_in_the_server_beside_it(tmp_path):
    bot = read_bot_folder(write(tmp_path, packings.a_launcher_beside_server(starter("java"))))
    assert (bot.recipe.main, rivals_of(bot)) == ("Launcher.java", [])


def test_maven_builds_in_the_sandbox_with_a_real_library(tmp_path):
    repository = java_projects.DEBIAN_REPOSITORY
    parts = ("com/google/code/gson", "org/apache/maven/plugins/maven-dependency-plugin")
    is_filled = all((repository / part).exists() for part in parts)
    require(shutil.which("mvn") and is_filled, "needs Maven, and Debian's plugins and Gson for it")
    assert java_projects.mark(tmp_path, ["maven"], repository, "--case=1") == {"maven": 100}
