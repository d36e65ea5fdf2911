"""Telling what the machine lacks from what a program got wrong."""

import pytest

from tests.check.java_projects import GSON, gradle, pom, sources
from tests.programs.packings import zipped
from tests.programs.samples import need, write
from trio_arena.check.hand_in import network_program
from trio_arena.programs.candidates import find_recipe
from trio_arena.programs.libraries import declared_libraries
from trio_arena.programs.needs import Needs
from trio_arena.programs.sources import folder_source

MAIN = "class A { public static void main(String[] a) { %s } }"
NEW_JAR = zipped({"META-INF/MANIFEST.MF": "Main-Class: A", "A.class": bytes(7) + bytes([44 + 99])})


def needs(folder, files, *, sandbox=False):
    recipe = find_recipe(write(folder, files), network_program("shoot"))
    return Needs(folder_source(folder, recipe), sandbox=sandbox)


@pytest.mark.parametrize(
    ("tool", "files", "lack"),
    [
        ("java", {"pom.xml": pom(java=99), "A.java": MAIN}, "pom.xml asks for Java 99, and"),
        ("java", {"a.jar": NEW_JAR}, "a.jar was built for Java 99"),
        ("java", {"build.gradle": "sourceCompatibility = '1.8'", "A.java": MAIN}, ""),
        ("go", {"go.mod": "go 1.99.1", "a.go": "func main() {}"}, "go.mod asks for Go 1.99"),
        ("node", {"package.json": '{"node": ">=99"}', "a.js": ""}, "Node.js 99"),
        ("python3", {".python-version": "3.99", "a.py": ""}, "Python 3.99"),
    ],
)
async def test_a_declared_version_is_held_against_the_machines(tmp_path, tool, files, lack):
    need(tool)
    found = await needs(tmp_path, files).shortfall()
    assert (lack in found, bool(found)) == (True, bool(lack))


@pytest.mark.parametrize(
    ("tool", "files", "lack"),
    [
        ("python3", {"a.py": "import os, b, absent.x", "b.py": ""}, "it uses absent, which"),
        ("python3", {"a.py": "import os\n'''\nimport absent\n'''"}, ""),
        ("node", {"a.js": "require('node:net'); require('absent')"}, "it uses absent, which"),
        ("node", {"a.js": "require('ws')", "node_modules/ws/index.js": ""}, ""),
        (
            "g++",
            {"a.cpp": "#include <vector>\n#include <absent.h>\nint main() {}"},
            "uses absent.h,",
        ),
        ("java", {"A.java": f"import javax.json.Json; {MAIN}"}, "it uses javax.json.Json"),
        ("java", {"A.java": f"import a.B; {MAIN}", "lib/a.jar": zipped({"a/B.class": ""})}, ""),
        ("java", {"A.java": (MAIN % '\n"pudło";').encode("cp1250")}, "line 2 of A.java is not UTF"),
        ("java", {"A.java": (MAIN % "/* Jörg */").encode("cp1250")}, ""),
    ],
)
async def test_what_the_source_uses_is_looked_for(tmp_path, tool, files, lack):
    need(tool)
    found = await needs(tmp_path, files).suspicion()
    assert (lack in found, bool(found)) == (True, bool(lack))


@pytest.mark.parametrize(
    ("files", "lack"),
    [
        ({"A.java": MAIN % "switch (a) { case String s -> {} }"}, "written for Java 21"),
        ({"A.java": "void main() { IO.println(1); }"}, "written for Java 25"),
        ({"A.java": MAIN % 'int x = "getFirst()"'}, ""),
        ({"a.py": 'f"{cells["a"]}"'}, "written for Python 3.12"),
        ({"a.py": """f"{cells['a']}" + "{" """}, ""),
        ({"a.go": "func main() { for range 10 {} }"}, "written for Go 1.22"),
    ],
)
async def test_source_for_a_newer_language_is_recognised(tmp_path, monkeypatch, files, lack):
    async def old_tools(_needs, *_command):
        return 0, ["version 1.19"]

    monkeypatch.setattr(Needs, "_ask", old_tools)
    found = await needs(tmp_path, files).suspicion()
    assert (lack in found, bool(found)) == (True, bool(lack))


@pytest.mark.parametrize("build", [{"pom.xml": pom(GSON)}, {"build.gradle": gradle(GSON)}])
async def test_a_declared_library_is_looked_for_in_the_repository(tmp_path, monkeypatch, build):
    async def no_tools(_needs, *_command):
        return None, []

    monkeypatch.setattr(Needs, "_ask", no_tools)
    monkeypatch.delenv("TRIO_ARENA_MAVEN_REPOSITORY", raising=False)
    project = needs(tmp_path / "project", build | sources(), sandbox=True)
    assert "name a folder of Java libraries" in await project.shortfall()
    monkeypatch.setenv("TRIO_ARENA_MAVEN_REPOSITORY", str(tmp_path))
    assert f"asks for {GSON}; add that" in await project.shortfall()
    write(tmp_path, {"com/google/code/gson/gson/debian/gson-debian.pom": ""})
    assert await project.shortfall() == ""


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("pom.xml", pom("a.b:c:${maven.compiler.source}", "course:own:1"), ["a.b:c:11"]),
        ("pom.xml", pom("../..:c:1", "a:b:[1,2)"), ["a:b"]),
        ("pom.xml", "<project", []),
        ("build.gradle", "implementation group: 'a', name: 'b', version: '1'", ["a:b:1"]),
        ("build.gradle", "// api 'a:b:1'\napi \"c:d:$version\"", ["c:d"]),
    ],
)
def test_libraries_are_read_from_build_files(name, text, found):
    assert list(map(str, declared_libraries(name, text))) == found


async def test_requirements_are_held_against_the_installed_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))  # so that `python3` is our own
    wanted = (
        "# mine\r\nattrs>=1\r\ntrio==99.1\r\nabsent[x]\r\nown\r\nwin; os_name=='nt'\r\n-e .\r\n"
    )
    files = {"requirements.txt": wanted.encode("utf-16"), "a.py": "", "own/__init__.py": ""}
    trio, absent = await needs(tmp_path, files).unmet_requirements()
    assert (trio.startswith("trio 99.1 (there is only 0."), absent) == (True, "absent")


@pytest.mark.parametrize(
    ("files", "bad"),
    [({"a.py": "def"}, True), ({"a.py": "print 'x'"}, False), ({"a.py": "1 / 0"}, False),
     ({"a.js": "let a = ;"}, True)],
)  # fmt: skip
async def test_bad_syntax_is_found_without_running_the_program(tmp_path, files, bad):
    need("node")
    assert await needs(tmp_path, files).has_bad_syntax() == bad
