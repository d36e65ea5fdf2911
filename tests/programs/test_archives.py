"""Zip archives, and the folders that hand-ins become."""

import os
import shutil
import struct
import sys
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.programs.packings import ZIPS, link, under, zipped
from tests.programs.samples import write
from trio_arena.programs.archives import pack, unpack
from trio_arena.programs.faults import BadFolder
from trio_arena.programs.file_lists import FolderLimits, list_files
from trio_arena.programs.hand_ins import as_folder
from trio_arena.referee.bot_folder import read_bot_folder

CODE = {"a.py": "1"}
LONG = ("x" * 231 + "/") * 3 + "a"
SMALL = FolderLimits(most_files=3, most_bytes=2**20)


def opened(folder, data, **options):
    write(folder, {"given.zip": data})
    return list_files(as_folder(folder / "given.zip", folder / "spare", **options))


def test_a_packed_folder_unpacks_to_the_same_version(tmp_path):
    bot = read_bot_folder(write(tmp_path / "a", {"bot.py": "1", "księga/12:30 ż.txt": "2"}))
    unpack(pack(bot.cwd, bot.names), tmp_path / "b")
    assert read_bot_folder(tmp_path / "b").version == bot.version


@pytest.mark.parametrize("wrap", ZIPS)
def test_the_program_comes_out_of_each_kind_of_zip_and_nothing_that_desktops_add(tmp_path, wrap):
    names = opened(tmp_path, wrap({"a.py": "1", "lib/b.py": "2"}))
    kept = [name.removeprefix("my work/") for name in names if name[-3:] not in "pdf png txt"]
    assert kept == ["a.py", "lib/b.py"]


@pytest.mark.parametrize(
    ("data", "names"),
    [
        (zipped({"Michał.py": ""}), ["Michał.py"]),
        (zipped({"Zoe\N{COMBINING DIAERESIS}.py": ""}), ["Zoë.py"]),
        (zipped({"erQffnung.py": ""}).replace(b"erQff", "eröff".encode("cp437")), ["eröffnung.py"]),
        (zipped({**CODE, "ł.txt": ""}).replace("ł.".encode(), b"\xb3\xb3."), ["a.py", "││.txt"]),
        (zipped({**CODE, link("b.py"): "a.py", link("c.py"): "../a.py"}), ["a.py", "b.py"]),
        (zipped({**CODE, "env/pyvenv.cfg": "", "env/lib/x.py": ""}), ["a.py"]),
        (zipped({"x/y/a.py": ""}), ["a.py"]),
        (zipped({"ships/a.py": "import ships.b"}), ["ships/a.py"]),
        (zipped({"a.py": "from . import b"}), ["package/a.py"]),
        (zipped({"A (1).java": "public final class A { public class B {} }"}), ["A.java"]),
        (zipped({"x.java": "class A { public class B {} }"}), ["x.java"]),
        (
            zipped(dict.fromkeys(("A.java", "old.java"), "public class A {}")),
            ["A.java", "old.java"],
        ),
        (zipped({"c.zip": zipped(CODE), "s.zip": zipped(CODE)}), ["c/a.py", "s/a.py"]),
        (zipped({"...zip": zipped(CODE), "s.zip": zipped(CODE)}), ["_/a.py", "s/a.py"]),
        (zipped({**CODE, "old.zip": zipped(CODE), "bad.zip": "?"}), ["a.py", "bad.zip", "old.zip"]),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, list) else "",
)
def test_files_get_the_names_that_their_author_meant(tmp_path, data, names):
    assert opened(tmp_path, data) == names


@pytest.mark.skipif(sys.version_info < (3, 12), reason="zipfile reads this field from 3.12 on")
def test_a_name_is_taken_from_the_field_that_some_windows_tools_add(tmp_path):
    member, name = zipfile.ZipInfo("Michal.py"), "Michał.py".encode()
    member.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"Michal.py")) + name
    assert opened(tmp_path, zipped({member: ""})) == ["Michał.py"]


def test_a_name_that_is_too_long_for_the_disk_is_shortened(tmp_path):
    assert [n[-3:] for n in opened(tmp_path, zipped({"ł" * 200 + ".py": ""}))] == [".py"]


def test_an_archive_beside_code_is_opened_on_request_if_it_has_code(tmp_path):
    data = zipped({**CODE, "work.zip": zipped(CODE), "book.zip": zipped({"e4": ""}), "b.zip": "?"})
    names = opened(tmp_path, data, every_archive=True)
    assert [name for name in names if "zip" not in name] == ["a.py", "work (unpacked)/a.py"]


def test_a_folder_that_needs_no_change_is_not_copied(tmp_path):
    assert as_folder(folder := write(tmp_path / "a", CODE), tmp_path / "spare") == folder


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else CODE)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (nested(25), "more than 20 archives"),
        (zipped({f"{n}.zip": zipped({"a.py": bytes(600_000)}) for n in "ab"}), "more than 1 MiB"),
        (zipped({f"{n}.zip": zipped({"a.py": "", "b.py": ""}) for n in "ab"}), "more than 3 files"),
        (zipped({"d/" * 3 + "a.zip": zipped({LONG: "", **CODE}), "b.txt": ""}), "longer than"),
        (zipped(under("x", {"work.rar": ""})), "work.rar is not one"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_archives_inside_archives_share_the_limits(tmp_path, data, complaint):
    with pytest.raises(BadFolder, match=complaint):
        opened(tmp_path, data, limits=SMALL)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (zipped({"../a": ""}), "leads out"),
        (zipped({"/a": ""}), "leads out"),
        (zipped({"a\\..\\..\\b": ""}), "leads out"),
        (zipped({"a": "", "./a": ""}), "twice"),
        (zipped({"a": "", "a/b": ""}), "a file and a folder, of one name"),
        (zipped({"a/b/c/d/e": ""}), "more than 3 folders"),
        (zipped({"a/" * 50 + "b": ""}), "nested"),
        (zipped({"a": bytes(2**20 + 1)}), "more than 1 MiB"),
        (zipped({"a": bytes(600_000), link("b"): "a"}), "more than 1 MiB"),
        (zipped(dict.fromkeys("abcd", "")), "more than 3 files"),
        (b"bot.py", "not a zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_and_leaves_nothing(tmp_path, data, complaint):
    with pytest.raises(BadFolder, match=complaint):
        unpack(data, tmp_path / "entry", SMALL)
    assert os.listdir(tmp_path) == []


@given(st.lists(st.tuples(st.integers(0, 109), st.integers(0, 255)), max_size=4))
def test_a_damaged_archive_is_unpacked_or_refused(tmp_path, changes):
    data = bytearray(zipped({"bół.py": "print(1)"}))
    for index, value in changes:
        data[index] = value
    try:
        unpack(bytes(data), tmp_path / "entry")
        shutil.rmtree(tmp_path / "entry")
    except BadFolder:
        pass
    assert os.listdir(tmp_path) == []
