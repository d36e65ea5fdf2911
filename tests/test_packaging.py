"""The package as a user installs it: from a wheel, away from the checkout."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_wheel_holds_every_file_and_plays_by_itself(tmp_path, processes):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
    files = (path for path in ROOT.glob("trio_arena/**/*") if path.is_file())
    assert packed == {f.relative_to(ROOT).as_posix() for f in files if f.suffix != ".pyc"}

    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}
    demo = processes.run("trio_arena", "demo", "p2p", **elsewhere)
    assert demo.code == 0
    assert list(tmp_path.glob("site/trio_arena/p2p/__pycache__/*")) or sys.dont_write_bytecode


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
