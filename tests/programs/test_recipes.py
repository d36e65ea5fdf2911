import os
import zipfile

import pytest

from tests.programs.packings import LAYOUTS, Program
from tests.programs.samples import write
from trio_arena.check.hand_in import network_program
from trio_arena.programs.candidates import find_built, find_candidates, find_recipe
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import list_files
from trio_arena.programs.recipes import Recipe

SERVER = network_program("shoot")
MAIN = "public static void main(String[] args) {}"
APP = f"package a.b;\nimport java.net.*;\nimport a.b.util.Board;\npublic class App {{ {MAIN} }}"
BOARD = {"src/main/java/a/b/util/Board.java": "package a.b.util; class Board {}"}
PLAIN = {"src/main/java/a/b/App.java": APP, **BOARD}
WITH_A_LIBRARY = {"src/main/java/a/b/App.java": APP.replace("java.net", "org.json"), **BOARD}
TEST = {"src/test/java/AppTest.java": f"import org.junit.Test; class AppTest {{ {MAIN} }}"}


@pytest.mark.parametrize(
    ("files", "tool", "last"),
    [
        ({"Game.java": f"class A {{}} class Ships {{ class In {{}} {MAIN} }}"}, "javac", "Ships"),
        ({"A.java": f"class A {{ /* {MAIN} */ }}", "B.java": f"class B {{{MAIN}}}"}, "javac", "B"),
        ({n + ".java": f"class {n} {{{MAIN}}}" for n in ("Client", "Host")}, "javac", "Host"),
        ({"Main.java": f"class Main {{{MAIN}}}", "plot.py": "sys.argv"}, "javac", "Main"),
        ({"pom.xml": "", **PLAIN, **TEST}, "javac", "a.b.App"),
        ({"pom.xml": "", **WITH_A_LIBRARY}, "mvn", "a.b.App"),
        ({"build.gradle.kts": "", **WITH_A_LIBRARY}, "gradle", "a.b.App"),
        ({"pom.xml": "", "A.java": APP.replace("java.net", "javax.json")}, "mvn", "a.b.App"),
        ({"pom.xml": "", **BOARD, "A.java": APP.replace("java.", "javax.")}, "javac", "a.b.App"),
        ({"go.mod": "", "cmd/x/run.go": "func main() {}", "lib/a.go": ""}, "go", "./program.exe"),
        ({"a.cpp": "int main() {}", "b.cpp": ""}, "g++", "./program.exe"),
        ({"board.py": "", "ships.py": "if __name__ == '__main__': 0"}, None, "./ships.py"),
        ({"a.c": "int main() {}"}, "gcc", "./program.exe"),
        ({"ships/__main__.py": "from . import board", "ships/board.py": ""}, None, "ships"),
        ({"ships/net/run.py": "from ..b import X", "ships/b.py": ""}, None, "ships.net.run"),
        ({"ships/run.py": "import ships.board", "ships/board.py": ""}, None, "ships.run"),
        ({"src/run.py": "import board", "src/board.py": ""}, None, "./src/run.py"),
        ({"game/run.py": "open('maps/a.txt')", "maps/a.txt": ""}, None, "./game/run.py"),
        ({"-c.py": ""}, None, "./-c.py"),
        ({"index.js": "", "node_modules/x/main.js": "process.argv"}, None, "./index.js"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("inside", ["", "unpacked/task 1"])
def test_the_build_and_the_main_file_are_told_from_the_files(tmp_path, inside, files, tool, last):
    write(tmp_path / inside, files)
    recipe = find_recipe(tmp_path, SERVER)
    assert (recipe.build and recipe.build[0], recipe.run[-1]) == (tool, last)
    assert recipe.folder == (inside or ".")
    assert not any("Test" in word for word in recipe.build or ())


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        (
            {
                **{f"week{n}/Board.java": "class Board {}" for n in (1, 9)},
                "week9/Main.java": f"class Main {{ Board shoot; Shared s; /* Old */ {MAIN} }}",
                "week9/Old.java": "class Old { broken",
                "common/Things.java": "class Shared {}",
            },
            "week9/Main.java common/Things.java week9/Board.java",
        ),
        (
            {
                **{f"{n}/main.cpp": '#include "../common/net.h"\nint main() {}' for n in "ab"},
                "b/shoot.cpp": '#include "../common/net.h"\nint shoot;',
                "a/window.cpp": '#include "../common/net.h"',
                "common/net.cpp": '#include "net.h"',
                "old/net.c": '#include "../common/net.h"',
                "common/net.h": "",
            },
            "b/main.cpp b/shoot.cpp common/net.cpp common/net.h",
        ),
        (
            {
                "server.go": "package main\nfunc main() { shoot() }",
                "client.go": "package main\nfunc main() {}",
                "a_plan9.go": "package main",
                "b.go": "// +build plan9 js,wasm\npackage main",
                "c.go": "//go:build plan9 && js || !(plan9 || js)\npackage main",
            },
            "server.go c.go",
        ),
        (
            {"a.js": "require('./lib')", "lib/index.js": "shoot", "index.js": ""},
            "a.js lib/index.js",
        ),
    ],
)
def test_a_program_is_made_of_the_sources_that_it_uses(tmp_path, files, parts):
    assert find_recipe(write(tmp_path, files), SERVER).parts == tuple(parts.split())


def test_a_source_that_another_includes_is_not_compiled_twice(tmp_path):
    files = {"main.cpp": '#include "board.cpp"\nint main() {}', "board.cpp": ""}
    assert "./board.cpp" not in find_recipe(write(tmp_path, files), SERVER).build


SOURCES = {
    "python": "def main(): shoot()",
    "java": f"public class Game {{ int shoot; {MAIN} }}",
    "go": "package main\nimport (\n)\nfunc main() { shoot() }",
    "cpp": "int main() { shoot(); }",
    "javascript": "shoot()",
}


@pytest.mark.parametrize(("language", "layout"), [(n, x) for n in LAYOUTS for x in LAYOUTS[n]])
def test_in_every_layout_the_program_that_has_the_protocols_words_is_first(
    tmp_path, language, layout
):
    write(tmp_path, layout(Program(language, "Game", SOURCES[language])))
    first, *others = find_candidates(tmp_path, SERVER)
    assert first.is_likely
    assert not any(each.is_likely for each in others if "week" in each.recipe.main)


@pytest.mark.parametrize(
    ("files", "main", "cause"),
    [
        ({"report.pdf": ""}, "", "no Java, Python.* only report.pdf"),
        ({"Board.java": "class Board {}"}, "", "Board.java: there is no `main`"),
        ({"a.py": ""}, "b.py", "it has no file b.py"),
    ],
)
def test_a_folder_with_no_program_is_refused(tmp_path, files, main, cause):
    with pytest.raises(BadFolder, match=cause):
        find_recipe(write(tmp_path, files), SERVER, main)


def test_what_a_given_build_has_made_is_run(tmp_path):
    before = list_files(write(tmp_path, PLAIN))

    def run(*parts):
        return find_built(tmp_path, before, Recipe(parts=parts), SERVER).run

    with pytest.raises(BadFolder, match="say what to run"):
        run()
    write(tmp_path, {"classes/a/b/App.class": ""})
    assert run()[-2:] == ("./classes", "a.b.App")
    for name in ("a_client", "the_server"):
        os.chmod(write(tmp_path, {name: ""}) / name, 0o755)
    assert (run(), run("client/main.cpp")) == (("./the_server",), ("./a_client",))
    with zipfile.ZipFile(tmp_path / "all.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: a.b.App")
    assert run()[-2:] == ("-jar", "./all.jar")
