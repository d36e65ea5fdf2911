"""Class lists as spreadsheets, Moodle and Canvas save them, and gradebooks on their way back."""

import csv

import pytest

from trio_arena.contest.class_lists import Columns, read_class_list
from trio_arena.contest.gradebook import copy_gradebook
from trio_arena.store.members import Member
from trio_arena.text import BadText

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (101),Current Score,Unposted Final Grade
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,(read only),(read only)
"Lee, Zoë",501,U1,zoe@example.org,AI 101,9,90,A
"Cole, Bob",502,U2,bcole,AI 101,8,80,B
"Student, Test",999,,f00,AI 101,,,
"""
MOODLE = """\
"First name";"Last name";"ID number";Institution;"Email address";"Course total (Real)"
Zoë;Lee;;;ZOE@example.org;7,5
Bob;Cole;0502;;bob@example.org;-
Eve;Late;;;eve@example.org;-
"""


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (path := tmp_path / "class.csv").write_bytes(
            data.encode() if isinstance(data, str) else data
        )
        return path

    return save


def facts(path, **columns):
    return [
        (s.name, s.id, s.email, s.team) for s in read_class_list(path, Columns(**columns)).students
    ]


@pytest.mark.parametrize(
    "data",
    [
        "Zoë Lee\nbob\n",
        "name\r\n Zoë  Lee \r\n\r\nbob".encode("utf-8-sig"),
        "Id\tName\r\n1\tZoë Lee\r\n2\tbob\r\n".encode("utf-16"),
        'sep=;\n"Full name";Mail\rZoë Lee;a,b\r;\rbob;c',
        "Last name,First name,Group\nLee,Zoë,1\n,bob,2\n",
        "Name;Vorname\nLee;Zoë\nbob;\n",
        'Prénom,"Nom de famille","Adresse de courriel"\nZoë,Lee,z@example.org\nbob,,\n',
        "Class 7, autumn\n\nid;name\n1;Zoë Lee\n2;bob\n",
        "Students\nid,name\n1,Zoë Lee\n2,bob\n",
        "name,points\nZoë Lee,1\nbob,2\n\nTotal,3\n,\n",
        "id,name\n1,Zoë Lee\n2,bob\nGrand Total,2\n",
        "Zoë Lee\nbob\nTOTAL: 2 students\n",
        "Surname,First name,Grade\nLee,Zoë,1\n,bob,2\nGroup average,,1\nOverall average,,1.5\n",
    ],
)
def test_names(saved, data):
    assert [each[0] for each in facts(saved(data))] == ["Zoë Lee", "bob"]


def test_exports_of_course_sites(saved):
    zoe, bob = ("Lee, Zoë", "501", "zoe@example.org"), ("Cole, Bob", "502", "")
    assert facts(saved(CANVAS)) == [(*zoe, ""), (*bob, "")]
    chosen = facts(saved(CANVAS), name=["SIS Login ID"], id="sis user id")
    assert [each[:2] for each in chosen] == [("zoe@example.org", "U1"), ("bcole", "U2")]
    groups = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    groups += '"Lee, Zoë",501,U1,zoe@example.org,AI,Pair 1,7,\n"Cole, Bob",502,U2,bcole,AI,,,\n'
    assert facts(saved(groups), team="group_name") == [(*zoe, "Pair 1"), (*bob, "")]
    assert read_class_list(saved(groups), Columns()).group_heading == "group_name"
    assert facts(saved(MOODLE))[1] == ("Bob Cole", "0502", "bob@example.org", "")


def test_two_columns_make_one_name(saved):
    path = saved("Sukunimi,Etunimi\nLee,Zoë\n")
    assert facts(path, name=["Etunimi", "Sukunimi"]) == [("Zoë Lee", "", "", "")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("who,mail\nann,a", "'who', 'mail' .* --column"),
        ("First name,Sukunimi\nZoë,Lee", "'First name', 'Sukunimi' .* --column"),
        ("Name,name\nZoë,Lee", "two of 'Name', 'name' .* --column"),
        ("name\nZoë".encode("cp1252"), "CSV UTF-8"),
        (b"PK\x03\x04", "spreadsheet"),
        ("name,id\nann,1\n,2", "line 3"),
        ("name\nann\x1b[2J", "line 2"),
        ("name\n", "0 names"),
    ],
)
def test_lists_that_cannot_be_read(saved, data, cause):
    with pytest.raises(BadText, match=cause):
        facts(saved(data))


def member(number, name, id="", email=""):
    return Member(number, name, f"nick {number}", id, email, False, "", "", 0)


ZOE, BOB = member(1, "Zoë Lee", "501", "zoe@example.org"), member(2, "Cole, Bob", "502")


def copied(path, marks, heading="ai", out_of=100):
    copy = copy_gradebook(path, Columns(), marks, heading, out_of)
    with copy.path.open(encoding="utf-8-sig", newline="") as file:
        return copy, list(csv.reader(file, delimiter=";" if path.read_text().count(";") else ","))


def test_a_canvas_gradebook_gets_its_column_before_the_sums(saved):
    _, rows = copied(saved(CANVAS), {ZOE: 100, BOB: 0})
    assert [row.pop(6) for row in rows] == ["ai", "", "100", "100", "0", ""]
    assert rows == list(csv.reader(CANVAS.splitlines(), skipinitialspace=True))
    copy, rows = copied(saved(CANVAS), {ZOE: 2.5, BOB: None}, heading="lab 1", out_of=10)
    assert ([row[5] for row in rows[2:]], copy.replaced) == (["10.00", "2.5", "8", ""], 1)


@pytest.mark.parametrize("heading", ["Lab 1", "Current Score"])
def test_a_column_with_another_maximum_is_not_filled(saved, heading):
    with pytest.raises(BadText, match=r"points possible .* out of 100"):
        copied(saved(CANVAS), {ZOE: 100}, heading)


@pytest.mark.parametrize("old", ["name,token,link", "name,mark,submitted,hash", "my own notes"])
def test_a_gradebooks_copy_replaces_no_other_file(saved, tmp_path, old):
    (tmp_path / "class-marked.csv").write_text(old)
    with pytest.raises(BadText, match="another kind"):
        copied(saved("name\nBob Cole"), {BOB: 100})


def test_the_row_of_points_is_no_student_in_whichever_column_it_says_so(saved):
    moved = "ID,Student,Lab\n,Points Possible,10\n502,Bob Cole,8\n"
    assert facts(saved(moved)) == [("Bob Cole", "502", "", "")]
    assert [row[-1] for row in copied(saved(moved), {BOB: 30})[1]] == ["ai", "100", "30"]


def test_a_moodle_gradebook_goes_by_id_or_address_and_tells_who_is_missing(saved):
    copy, rows = copied(saved(MOODLE), {ZOE: 30, BOB: 70, (cy := member(3, "Cy")): 0})
    assert [row[-2:] for row in rows[1:]] == [["7,5", "30"], ["-", "70"], ["-", ""]]
    assert (copy.marked, copy.unknown, copy.absent) == (2, ["Eve Late"], [cy])


def test_no_mark_goes_to_a_namesake_or_by_another_lists_id(saved):
    twins = {member(3, "Ann Berg"): 100, member(4, "Ann Berg"): 0, BOB: 30}
    _, rows = copied(
        saved("name,id\nAnn Berg,7\nAnn Berg,8\nBob Cole,\nZoë Lee,9"), twins | {ZOE: 1}
    )
    assert [row[-1] for row in rows[1:]] == ["", "", "30", ""]
    with pytest.raises(BadText, match=r"line 2 gives Ann Cole the id of .* --id-column"):
        copied(saved("name,id\nAnn Cole,502"), twins)
    with pytest.raises(BadText, match="none of its rows"):
        copied(saved("name\nEve"), twins)
