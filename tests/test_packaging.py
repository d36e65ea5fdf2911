"""The package as a user installs it: from a wheel, away from the checkout."""

import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.check.submissions import hand_in, write
from tests.contest import commands
from tests.contest.commands import quick_pool  # noqa: F401
from tests.documented import as_server, as_short_run, commands_in, needs_the_reader
from tests.processes import ROOT, require
from tests.promises import surface
from trio_arena import __version__

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
GUIDES = ROOT / "docs/guides"
# The others have tests of their own, here or beside what they describe.
PLAIN = ["adding-a-game", "cluster", "hosting", "playing", "tutorial", "windows-and-macos"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The folder that the wheel is installed in. The wheel lies beside it."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index"]
    subprocess.run([*install, "--target", folder / "site", *folder.glob("*.whl")], check=True)
    return folder / "site"


def test_the_wheel_holds_every_file_and_the_command(site):
    with zipfile.ZipFile(next(site.parent.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
    files = (path for path in ROOT.glob("trio_arena/**/*") if path.is_file())
    assert packed == {f.relative_to(ROOT).as_posix() for f in files if "__pycache__" not in f.parts}

    env = {**os.environ, "PYTHONPATH": str(site), "PYTHONVERBOSE": "1"}
    command = [site / "bin" / "trio-arena", "--version"]
    shown = subprocess.run(command, cwd=site.parent, env=env, capture_output=True, text=True)
    assert shown.stdout == f"trio-arena {__version__}\n"
    assert str(site / "trio_arena") in shown.stderr
    assert str(ROOT / "trio_arena") not in shown.stderr


@pytest.fixture
def elsewhere(site, tmp_path):
    """How to start a process that has the wheel, in a folder with only the examples."""
    folder = tmp_path / "reader"
    for examples in ("bots", "maps"):
        shutil.copytree(ROOT / examples, folder / examples)
    return {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(site)}}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *(GUIDES / f"{name}.md" for name in PLAIN)], ids=lambda p: p.name
)
def test_the_commands_of_a_guide_run_from_the_wheel(page, elsewhere, processes):
    folder, ran, peer = elsewhere["cwd"], [], None
    for module, words in commands_in(page):
        if needs_the_reader(words, folder) or (module, words) in ran:
            continue
        if short := as_short_run(module, words):
            done = processes.run(module, *short, **elsewhere)
            assert done.code == 0, (words, done.stderr)
        elif (serving := as_server(module, words)) and "-human" not in words:
            if module == "trio_arena.p2p":
                peer = processes.start(module, *serving, "-timeout", 0, **elsewhere)
            else:
                server = processes.start(module, *serving, **elsewhere)
                assert server.port
                assert server.stop() == 0, (words, server.stderr)
        elif module == "trio_arena.p2p" and peer and "-human" not in words:
            there = ("-host", "127.0.0.1", "-port", peer.port, "-timeout", 0)
            assert processes.run(module, *words, *there, **elsewhere).code == peer.wait() == 0
            peer = None
        else:
            continue
        ran.append((module, words))
    assert ran


def test_the_first_class_of_the_marking_guide_is_marked_from_the_wheel(elsewhere, processes):
    require(shutil.which("bwrap"), "needs bubblewrap")
    page, folder = GUIDES / "checking.md", elsewhere["cwd"]
    write(folder / "class.toml", re.search(r"```toml\n(.*?)```", page.read_text("utf-8"), re.S)[1])
    home = hand_in(folder / "submissions/ann", "py").parent
    (_, whole_class), (_, at_home), *_ = commands_in(page)
    assert "ann: 100" in processes.run("trio_arena", *whole_class, "--case=1", **elsewhere).stderr
    assert (folder / "class-results/ann.html").exists()
    assert processes.run("trio_arena", *at_home, "--case=1", **elsewhere | {"cwd": home}).code == 0


def test_the_contest_of_the_two_guides_is_served_from_the_wheel(elsewhere, processes, monkeypatch):
    require(shutil.which("bwrap"), "needs bubblewrap")
    monkeypatch.chdir(folder := elsewhere["cwd"])
    page = GUIDES / "running-a-contest.md"
    new, add_class, add_teacher, serve, *finals = (words for _, words in commands_in(page))
    match, submit = (words for _, words in commands_in(GUIDES / "entering-a-contest.md"))
    during, after = (
        list(map(shlex.split, re.findall(r"\| `trio-arena (.*)` \|", part)))
        for part in page.read_text("utf-8").replace("--until 2027", "--until 2999").split("## 7.")
    )
    students = "Ann Berg,1,ann@example.org,\nBob Cole,2,,\nCy Dunn,3,,\nDi Eve,4,,\n"
    write(folder / "class.csv", f"name,id,email,Group\n{students}")
    write(folder / "grades.csv", "Full name,ID number\nBob Cole,2\nAnn Berg,1\n")
    for words in (new, add_class, ["new", "bot", "mybot"], [*match, "--games=2", "--jobs=1"]):
        commands.arena(*words)
    short = re.sub(r"(games-per-\w+) = \d+", r"\1 = 2", (folder / "ai.toml").read_text("utf-8"))
    short = short.replace("search-3", "search-1").replace("move-seconds = 1", "move-seconds = 30")
    write(folder / "ai.toml", f"closes = 2020-01-31\n{short}")
    (teacher,) = commands.as_json(*add_teacher)

    server = processes.start("trio_arena", *as_server("trio_arena", serve), **elsewhere)
    as_teacher = ("--to", f"http://127.0.0.1:{server.port}", "--token", teacher["token"])
    commands.arena(*submit, *as_teacher, "--for", "Ann Berg")
    assert server.stop() == 0
    for words in (each for each in during if not {"ID", "FOLDER"} & {*each}):
        commands.arena(*words)
    for words in finals:
        commands.arena(*words)
    assert (folder / "grades-marked.csv").read_text("utf-8").splitlines()[1] == "Bob Cole,2,0"
    assert "handed in by staff" in (folder / "marks.csv").read_text("utf-8")
    assert (folder / "sources/Ann Berg/bot.py").exists()
    for words in after:
        commands.arena(*words, *(["--yes"] if "reopen" in words else []))


def test_every_command_in_the_docs_has_the_flags_that_it_is_given():
    known = surface.commands()
    shown = [(page, *command) for page in PAGES for command in commands_in(page)]
    assert len(shown) > 20
    for page, module, words in shown:
        path = module.partition(".")[2] or "trio-arena"
        ours = list(itertools.takewhile(lambda word: word != "--", words))
        while ours and f"{path} {ours[0]}" in known:
            path = f"{path} {ours.pop(0)}"
        if path == "trio-arena" and ours:
            assert ours[0].startswith("-") or ours[0].isupper(), (page.name, words)
        # A group takes the flags of the subcommand that it runs when none is named.
        below = (flags for name, flags in known.items() if f"{name} ".startswith(f"{path} "))
        flags = " ".join([*below, "-h --help"]).split()
        given = {word.partition("=")[0] for word in ours if re.match(r"--?[a-z]+\b", word)}
        assert {flag for flag in given if " " not in flag} <= set(flags), (page.name, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
