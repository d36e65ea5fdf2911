"""The package as a user installs it: from a wheel, away from the checkout."""

import itertools
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.documented import as_server, as_short_run, commands_in, needs_the_reader
from tests.processes import ROOT
from tests.promises import surface
from trio_arena import __version__

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
GUIDES = [page for page in PAGES if page.parent.name == "guides" or page.name == "README.md"]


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
    assert packed == {f.relative_to(ROOT).as_posix() for f in files if f.suffix != ".pyc"}

    env = {**os.environ, "PYTHONPATH": str(site), "PYTHONVERBOSE": "1"}
    command = [site / "bin" / "trio-arena", "--version"]
    shown = subprocess.run(command, cwd=site.parent, env=env, capture_output=True, text=True)
    assert shown.stdout == f"trio-arena {__version__}\n"
    assert str(site / "trio_arena") in shown.stderr
    assert str(ROOT / "trio_arena") not in shown.stderr


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_the_commands_of_a_guide_run_from_the_wheel(page, site, tmp_path, processes):
    folder = tmp_path / "reader"
    for examples in ("bots", "maps"):
        shutil.copytree(ROOT / examples, folder / examples)
    elsewhere = {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(site)}}
    ran, peer = [], None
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
    if not ran:
        assert page.name != "README.md"
        pytest.skip("none of its commands runs unattended")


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
