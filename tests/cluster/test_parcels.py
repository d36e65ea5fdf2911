import sys

import pytest

from trio_arena.cluster import parcels
from trio_arena.cluster.messages import OWN_PYTHON
from trio_arena.programs.commands import join_command


@pytest.fixture
def ship(tmp_path):
    """Ships a bot from the folder `league`, and gives it with the files that a worker gets."""
    for name in (
        "league/bots/a.py", "league/bots/book.txt", "league/bots/rival.py", "league/bots/.env",
        "league/bots/data/arena.sqlite3", "league/bots/data/entries/x", "league/notes.txt",
        "elsewhere/b.py",
    ):  # fmt: skip
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "spool").mkdir()

    def ship(text, directory=""):
        packer = parcels.Packer(tmp_path / "spool", ship.said.append)
        hidden = [str(tmp_path / "league/bots" / name) for name in ("", "a.py", "rival.py")]
        shipped = packer.ship(text, tmp_path / "league", directory, hidden)
        parcels.keep(shipped.parcel, packer.archive(shipped.parcel))
        home = parcels.folder_of(shipped.parcel)
        return shipped, {p.relative_to(home).as_posix() for p in home.rglob("*") if p.is_file()}

    ship.said = []
    return ship


def test_a_class_takes_what_lies_beside_it_but_nothing_private(ship):
    shipped, files = ship("bots/a.py:A")
    assert (shipped.text, files) == ("bots/a.py:A", {"bots/a.py", "bots/book.txt"})
    assert ship("a.py:A", "bots")[1] == {"a.py", "book.txt"}


def test_a_command_is_moved_with_its_files_and_gets_the_workers_python(ship, tmp_path):
    for script in (str(tmp_path / "elsewhere/b.py"), "../elsewhere/b.py"):
        shipped, files = ship("cmd:" + join_command([sys.executable, script, "--deep"]))
        assert (shipped.command, files) == ((OWN_PYTHON, "./b.py", "--deep"), {"b.py"})


def test_the_hash_follows_the_files(ship, tmp_path):
    before = ship("bots/a.py:A")[0].parcel
    assert ship("bots/a.py:A")[0].parcel == before
    (tmp_path / "league/bots/book.txt").write_text("more")
    assert ship("bots/a.py:A")[0].parcel != before


def test_a_home_folder_is_not_sent_whole(ship, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "league/bots"))
    assert ship("bots/a.py:A")[1] == {"bots/a.py"}
    assert "not a folder of its own" in ship.said[0]
