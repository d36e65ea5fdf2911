import os
import shutil

import pytest
import trio

from tests.programs.samples import (
    GAME,
    JAVA,
    LANGUAGES,
    PATIENT,
    build,
    first_move,
    log_of_first_move,
    need,
    open_folder,
    python_bot,
    write,
)
from trio_arena.games.tictactoe.rules import Move
from trio_arena.programs import commands
from trio_arena.programs.builds import prepare
from trio_arena.programs.commands import find_program, split_command
from trio_arena.programs.faults import BadProgram, BuildFailed, MissingRuntime
from trio_arena.programs.recipes import Recipe
from trio_arena.programs.sources import folder_source
from trio_arena.referee.bot_folder import read_bot_folder
from trio_arena.referee.opening import open_bot, open_spec
from trio_arena.referee.specs import read_spec


def test_the_version_follows_the_source_and_nothing_else(tmp_path):
    folder = write(tmp_path / "one", {"bot.cpp": "1", "lib/book.txt": "2"})
    version = read_bot_folder(folder).version
    litter = (".git/HEAD", "lib/__pycache__/a.pyc", ".DS_Store", "bot.o", "build/x", "bot.exe")
    write(folder, {**dict.fromkeys(litter, "x"), "bot": b"\x7fELF"})
    assert read_bot_folder(shutil.copytree(folder, tmp_path / "two")).version == version
    (folder / "lib/book.txt").rename(folder / "book.txt")
    moved = read_bot_folder(folder).version
    assert len({version, moved, read_bot_folder(write(folder, {"book.txt": "3"})).version}) == 3


def test_without_a_build_compiled_files_are_the_bot(tmp_path):
    write(tmp_path, {"bot.toml": 'run = "java Bot"', "Bot.class": "x"})
    assert read_bot_folder(tmp_path).names == ("Bot.class", "bot.toml")


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"a.txt": ""}, "no Java, Python"),
        ({"bot.py": "", "bot.js": ""}, "bot.py and bot.js, so say in a bot.toml"),
        ({"bot.py.txt": ""}, "bot.py.txt, which must be bot.py"),
        ({"bot.py": "", "bot.toml.txt": ""}, "bot.toml.txt, which must be bot.toml"),
        ({"bot.toml": ""}, "either run"),
        ({"bot.toml": "run = 'a'\nclass = 'a.py:A'"}, "either run"),
        ({"bot.toml": "rnu = 'a'"}, "did you mean run"),
        ({"bot.toml": "run = 3"}, "run must be text"),
        ({"bot.toml": "run = ./bot"}, "not TOML"),
        ({"bot.toml": "class = '../a.py:A'"}, "in the folder"),
        ({"bot.toml": "#" * 2_000_000}, "over 1 MiB"),
    ],
)
def test_a_folder_that_is_no_bot_says_what_to_change(tmp_path, files, complaint):
    with pytest.raises(BadProgram, match=complaint):
        read_spec(f"dir:{write(tmp_path, files)}", GAME)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_bot_toml_is_read_as_people_save_it(tmp_path, encoding):
    write(tmp_path, {"bot.toml": 'Run =\xa0"node\xa0a.js"\r\n'.encode(encoding)})
    assert read_bot_folder(tmp_path).recipe.run == ("node", "a.js")


def test_a_link_that_leads_out_of_the_folder_is_left_out(tmp_path):
    folder = write(tmp_path / "entry", {"bot.py": ""})
    (folder / "same.py").symlink_to("bot.py")
    (folder / "broken").symlink_to("nowhere")
    (folder / "bot.toml").symlink_to(write(tmp_path, {"outside": "no TOML"}) / "outside")
    assert read_bot_folder(folder).names == ("bot.py", "same.py")


@pytest.mark.parametrize(
    ("files", "folder", "run"),
    [
        ({"mine/bot.py": python_bot(), "report.pdf": ""}, "mine", "./bot.py"),
        ({"mine/bot.toml": "run = 'sh go.sh'", "week1/main.py": ""}, "mine", "go.sh"),
        ({"old/bot.toml": "run = 'sh go.sh'", "main.py": python_bot()}, ".", "./main.py"),
        ({"a/main.py": "", "b/search.py": python_bot()}, "b", "./search.py"),
        ({"Bot.java": f"package edu.uni;{JAVA}"}, ".", "edu.uni.Bot"),
    ],
)
def test_a_bot_is_found_wherever_it_lies(tmp_path, files, folder, run):
    recipe = read_bot_folder(write(tmp_path, files)).recipe
    assert (recipe.folder, recipe.run[-1]) == (folder, run)


@pytest.mark.parametrize("language", ["python", "class", "c++"])
async def test_a_client_plays_a_folder(tmp_path, language):
    program, files = LANGUAGES[language]
    need(program)
    async with open_bot(f"dir:{write(tmp_path / 'my bot', files)}", GAME) as bot:
        assert (bot.name, await first_move(bot)) == ("my bot", Move(1, 1))


async def test_a_bot_runs_in_its_folder_or_its_directory(tmp_path):
    files = {"bot.py": python_bot(first="os.write(2, open('w.txt', 'rb').read())"), "w.txt": "own"}
    assert await log_of_first_move(open_folder(tmp_path / "entry", files)) == "own"
    spec = read_spec("cmd:python3 bot.py", GAME, tmp_path / "entry")
    assert await log_of_first_move(open_spec(spec, GAME, PATIENT)) == "own"


async def test_a_build_runs_once_for_each_version_and_on_a_copy(tmp_path):
    folder = write(tmp_path / "entry", {"a.txt": "1"})
    command = f"cp a.txt b.txt && cat a.txt | tee -a {tmp_path}/runs"
    async with trio.open_nursery() as nursery:
        for _ in range(3):
            nursery.start_soon(build, folder, command)
    built = await build(write(folder, {"a.txt": "2"}), command)
    assert (tmp_path / "runs").read_text() == "12"
    assert (built.log, (built.source.cwd / "b.txt").read_text()) == ("2", "2")
    assert os.listdir(folder) == ["a.txt"]


async def test_a_failed_build_shows_the_compilers_words(tmp_path):
    need("g++")
    spec = read_spec(f"dir:{write(tmp_path / 'entry', {'bot.cpp': 'int main() { oops; }'})}", GAME)
    with pytest.raises(BuildFailed, match=r"(?s)exited with code 1.*bot\.cpp:1:14: error: .oops"):
        await prepare(spec.source, PATIENT.build)


@pytest.mark.parametrize(
    ("name", "saved", "mended"),
    [
        ("Bot.java", b"\xef\xbb\xbfclass Bot {}", b"class Bot {}"),
        ("Bot.java", "class Ł {}".encode("utf-16"), "class Ł {}".encode()),
        ("Bot.java", b'/* J\xf6rg */ "//\xb3" // \xfc', b'/* J?rg */ "//\xb3" // ?'),
        ("a.cpp", "// Ł".encode("utf-16"), "// Ł".encode()),
        ("a.js", "'Ł'".encode("utf-16"), "'Ł'".encode()),
        ("a.h", b'"\xb3"', None),
        ("a.py", b"'#\xb3' # \xf6\r\n", b"'#\xb3' # ?\r\n"),
        ("build.sh", b"make\r\n", b"make\n"),
        ("gradlew", b"\xef\xbb\xbf#!/bin/sh\r\n", b"#!/bin/sh\n"),
        ("book.txt", b"\xef\xbb\xbfe4\r\n", None),
        ("table", b"\xff\xfe1\r\n", None),
        ("packed", b"#!/bin/sh\r\n\0", None),
    ],
)
async def test_what_editors_do_is_undone_in_the_copy_alone(tmp_path, name, saved, mended):
    folder = write(tmp_path / "entry", {name: saved})
    assert ((await build(folder, None)).source.cwd / name).read_bytes() == (mended or saved)
    assert (folder / name).read_bytes() == saved


async def test_another_way_is_tried_and_the_one_that_worked_comes_first_from_then_on(tmp_path):
    good = Recipe(build="true", run=("./good",))
    recipe = Recipe(build=f"echo tried >> {tmp_path}/log; false", otherwise=(good,))
    source = folder_source(write(tmp_path / "entry", {"a": ""}), recipe)
    assert [(await prepare(source, PATIENT.build)).command for _ in "12"] == [("./good",)] * 2
    assert (tmp_path / "log").read_text() == "tried\n"


async def test_a_build_has_a_time_limit(tmp_path):
    with pytest.raises(BuildFailed, match=r"took over 0\.1 s"):
        await build(write(tmp_path / "entry", {"a": ""}), "sleep 600", seconds=0.1)


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"bot.js": ""}, MissingRuntime),
        ({"Bot.java": ""}, MissingRuntime),
        ({"bot.toml": "build = 'cd . && g++ a.cpp'\nrun = './a.out'"}, MissingRuntime),
        ({"bot.toml": "build = '. ./b.sh'\nrun = './a'", "b.sh": "cargo build"}, MissingRuntime),
        ({"bot.toml": "build = 'echo sh: g++: not found; exit 127'\nrun = './a'"}, BuildFailed),
        ({"bot.toml": "build = 'gplusplus a.cpp'\nrun = './a.out'"}, BuildFailed),
    ],
)
async def test_a_missing_runtime_is_told_from_a_bots_own_fault(tmp_path, monkeypatch, files, kind):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(kind):
        await prepare(
            read_spec(f"dir:{write(tmp_path / 'entry', files)}", GAME).source, PATIENT.build
        )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r'python "my bots\starter.py"', ("python", r"my bots\starter.py")),
        (r"C:\O'Neil\bot.exe 'a b' \\host\x", (r"C:\O'Neil\bot.exe", "a b", r"\\host\x")),
        (
            r'java -cp "lib\*;." --in="C:\a b\" ""',
            ("java", "-cp", r"lib\*;.", "--in=C:\\a b\\", ""),
        ),
    ],
)
def test_on_windows_quotes_go_and_backslashes_stay(line, words):
    assert split_command(line, windows=True) == words


@pytest.mark.parametrize("windows", [True, False])
def test_an_open_quotation_is_refused(windows):
    with pytest.raises(ValueError, match="No closing quotation"):
        split_command('python "my bot.py', windows=windows)


def test_a_program_is_found_in_its_own_folder_and_by_pathext(tmp_path, monkeypatch):
    write(tmp_path, {"mine.sh": ""})
    assert find_program("mine.sh", tmp_path) == str(tmp_path / "mine.sh")
    assert find_program("./mine", tmp_path) is None
    monkeypatch.setattr(commands, "_WINDOWS", True)
    monkeypatch.setenv("PATHEXT", ".EXE;.SH")
    assert os.path.samefile(find_program("./mine", tmp_path), tmp_path / "mine.sh")
