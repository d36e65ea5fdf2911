"""Whose work each file of a course site's download is."""

import pytest

from tests.programs.packings import zipped
from tests.programs.samples import write
from trio_arena.check.roster import read_roster
from trio_arena.programs.file_lists import list_files

DOWNLOAD = {
    "Ann Lee_11_assignsubmission_file_/work.zip": "",
    "Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html": "",
    "Ann Lee_12_assignsubmission_onlinetext/onlinetext.html": "",
    "Łucja Żak_13_assignsubmission_file_my_game.py": "",
    "Łucja Żak_13_assignsubmission_file_board.py": "",
    "dunncy_503_9001_Server-2.java": "",
    "dunncy_503_9002_report.pdf": "",
    "o'neilbo_LATE_504_9003_part-1.py": "",
    "o'neilbo_LATE_504_9004_part-2.py": "",
    "wuli_505_link.html": "",
    "lab_1_2_zed/a.py": "",
}
SORTED = {
    "Ann Lee_11": ["work.zip"],
    "Ann Lee_12": ["onlinetext.html"],
    "dunncy_503": ["Server.java", "report.pdf"],
    "lab_1_2_zed": ["a.py"],
    "o'neilbo_504": ["part-1.py", "part-2.py"],
    "wuli_505": ["link.html"],
    "Łucja Żak_13": ["board.py", "my_game.py"],
}


def subjects(folder, submissions):
    write(folder, {"class.toml": f'protocol = "p2p"\nsubmissions = "{submissions}"', "spare/_": ""})
    return read_roster(folder / "class.toml", folder / "spare").subjects


@pytest.mark.parametrize("submissions", ["work/*", "download.zip"])
def test_each_student_gets_their_own_files_under_their_own_names(tmp_path, submissions):
    write(tmp_path / "work", DOWNLOAD)
    found = subjects(write(tmp_path, {"download.zip": zipped(DOWNLOAD)}), submissions)
    assert {name: list_files(each.directory) for name, each in found.items()} == SORTED


def test_names_that_only_look_like_canvass_stay_apart(tmp_path):
    write(tmp_path / "work", {"hw_2027_503_ann.zip": "", "hw_2027_504_bob.zip": ""})
    assert list(subjects(tmp_path, "work")) == ["hw_2027_503_ann", "hw_2027_504_bob"]
