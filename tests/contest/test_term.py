"""A whole term, with real processes and a real browser: from a Canvas export to its gradebook."""

import csv
import json
import re
import signal
import socket

import pytest
from playwright.sync_api import expect

from tests.contest.hosting import ask, marked_contest, needs_sandbox, python_bot
from tests.programs.samples import write
from tests.web.conftest import browser  # noqa: F401
from tests.web.test_league_pages import follow_every_count
from tests.web.visitors import MARKUP, PHONE, Arena, Visitors, fits_the_screen, follow, press, says
from trio_arena.store.history import open_archive

pytestmark = needs_sandbox

GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Berg, Ann",501,U1,ann@example.org,AI 101,Berg & Cole,7,
"Cole, Bob",502,U2,bob@example.org,AI 101,Berg & Cole,7,
"Dunn, Cy",503,U3,cy@example.org,AI 101,,,
"Gone, Di",504,U4,di@example.org,AI 101,,,
"Berg, Ann",505,U5,ann2@example.org,AI 101,,,
"""
GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (101),Current Score
    Points Possible,,,,,10.00,(read only)
"Berg, Ann",505,U5,ann2@example.org,AI 101,5,50
"Berg, Ann",501,U1,ann@example.org,AI 101,9,90
"Cole, Bob",502,U2,bob@example.org,AI 101,8,80
"Dunn, Cy",503,U3,cy@example.org,AI 101,7,70
"Student, Test",999,,f00,AI 101,,
"""
# The baselines pick 5 and 15, and are worth 30 and 70 points.
MARKS = {"": "100", "505": "0", "501": "100", "502": "100", "503": "30", "999": ""}
REAL_NAMES = re.compile("Berg|Cole|Dunn|Gone|example.org")
SETTINGS = f'title = "AI {MARKUP}"\ngames-per-baseline = 12\ngames-per-pairing = 2\nupload-mb = 1'


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def hand_in(page, content, name="bot.py"):
    data = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.get_by_label("or a zip").set_input_files(file)
    press(page, "Hand in")


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Term:
    """The host's side, and each student's row of the file of links, by their id."""

    def __init__(self, processes, folder):
        self._processes, self.folder = processes, folder
        self.file = marked_contest(folder, SETTINGS)
        self.site, self.servers = Arena(processes), []
        write(folder, {"groups.csv": GROUPS, "grades.csv": GRADEBOOK, "clock": "0"})

    def run(self, *words, code=0):
        done = self._processes.run("trio_arena", *words, cwd=self.folder)
        assert done.code == code, done.stderr
        return done

    def serve(self):
        flags = ("--contest", self.file, "--only", "web", "--web-port", self.site.port, "--jobs", 1)
        host = ("tests.contest.faulty_host", self.folder / "clock", "has_a_short_ladder")
        self.site.process = self._processes.start(*host, "serve", *flags, "-v")
        self.site.port = self.site.process.port
        self.servers.append(self.site.process)

    def enrol(self):
        links = ("--csv", "links.csv", "--url", f"{self.site.url}/contests/term")
        self.run("members", "add", "--from", "groups.csv", "--team-column", "group_name", *links)
        self.run("members", "add", "teacher", "--staff", *links)
        self.people = {row["id"]: row for row in rows_in(self.folder / "links.csv")}

    def upload(self, student, source):
        path, token = (
            "/actions/contests/term/versions?filename=bot.py",
            self.people[student]["token"],
        )
        assert ask(self.site.port, path, token, source.encode()).status == 201


@pytest.fixture
def term(processes, tmp_path):
    return Term(processes, tmp_path)


@pytest.fixture
def visit(browser, term):  # noqa: F811
    visitors = Visitors(browser, term.site)
    visitors.expecting_failed_requests = True
    yield visitors
    visitors.close()
    assert visitors.errors == []


def by_link(visit, person, **options):
    page = visit(person["link"], **options)
    press(page, f"Sign in as {person['nickname']}")
    says(page, f"AI {MARKUP}")
    return page


def a_team_improves_its_bot(page):
    follow(page, "Hand in, and see your bot")
    hand_in(page, python_bot(1, f"raise ValueError('{MARKUP}')"))
    expect(page.get_by_text("Version 1 was not accepted")).to_be_visible()
    expect(page.get_by_label("Build log")).to_contain_text(f"ValueError: {MARKUP}")
    hand_in(page, python_bot(9), "bot (1).py")
    baselines = card(page, "Against the baselines").locator("tbody tr")
    expect(baselines).to_have_text(
        [re.compile("100%.*12 gamesBeaten"), re.compile("12 gamesNot beaten")]
    )
    hand_in(page, python_bot(20))
    expect(baselines).to_have_text([re.compile("100%.*12 gamesBeaten")] * 2)
    versions = card(page, "Versions").locator("tbody tr")
    expect(versions.nth(1)).to_contain_text(re.compile(r"Weaker than the one in play.* \d+ games"))

    # Each count against an opponent opens the games of the version that is on show.
    page.get_by_label("Results of").select_option(label="Results of version 2")
    page.get_by_role("link", name="Lost against hard: 12").click()
    expect(page.locator(".entry")).to_have_count(12)
    version = page.locator("[name=version]").input_value()
    press(page, "Find")
    expect(page).to_have_url(re.compile(f"version={version}.*counted=yes$"))
    expect(page.locator(".entry")).to_have_count(12)
    page.locator(".entry").first.click()
    expect(page.locator(".moves")).to_contain_text(re.compile(r"Charged \d\.\d{3} sI pick 9"))
    lost = page.url
    follow(page, "Your page")
    page.get_by_label("Your team’s nickname").first.fill(f"{MARKUP}&/?")
    press(page, "Change your team’s nickname")
    says(page, f"{MARKUP}&/?")
    return lost


def history_signs_nobody_in(page, person):
    other_tab = page.context.new_page()
    other_tab.goto("/contests/term/versions/3")
    expect(other_tab.locator(".source")).to_contain_text("I pick 20")
    press(page, "Sign out")
    expect(other_tab.get_by_text("Only its owner can see it")).to_be_visible()
    for address, said in (
        (person["link"], "has been used"),
        (f"/contests#token={person['token']}", "paste it"),
    ):
        page.goto(address)
        expect(page.get_by_text(said)).to_be_visible()
        expect(page.get_by_label("Your token")).to_have_value("")
    assert page.context.cookies() == []


@pytest.mark.timeout(600)
def test_from_a_class_list_to_a_gradebook(term, visit, data_folder):
    term.serve()
    term.enrol()
    ann, bob, cy, di = (term.people[each] for each in ("501", "502", "503", "504"))
    page = by_link(visit, ann)
    lost = a_team_improves_its_bot(page)
    history_signs_nobody_in(page, ann)

    # The server is killed during an upload, with versions that wait to be tried or to be rated.
    term.upload("504", python_bot(7, "pass  # by Di"))
    term.upload("503", python_bot(2))
    with socket.create_connection(("127.0.0.1", term.site.port)) as half:
        head = "POST /actions/contests/term/versions?filename=bot.py HTTP/1.1\r\nHost: localhost"
        head += f"\r\nAuthorization: Bearer {bob['token']}\r\nContent-Length: 99"
        half.sendall(f"{head}\r\n\r\npass".encode())
        term.site.process.stop(signal.SIGKILL)
    term.serve()

    late = by_link(visit, cy, **PHONE)
    expect(card(late, "Ladder").locator(".name")).to_have_count(5)
    expect(card(late, "Ratings over time").locator("polyline").first).to_be_attached()
    assert fits_the_screen(late)
    assert not REAL_NAMES.search(late.content())
    late.goto(lost)
    expect(late.locator(".moves li")).to_have_count(2)
    expect(late.locator("pre")).to_have_count(0)
    late.goto("/contests/term/member")
    expect(late.get_by_text("Version 1 was accepted")).to_be_visible()
    expect(card(late, "Against the baselines")).to_contain_text(re.compile("12 games.*12 games"))
    assert fits_the_screen(late)

    # Cy's upload is under way as the contest closes.
    held = []
    late.route("**/actions/**", held.append)
    hand_in(late, python_bot(10))
    assert (
        "with no accepted version: Berg, Ann (505)."
        in term.run("contest", "close", term.file, "--jobs", 1).stderr
    )
    expect(late.locator(".final")).to_have_text("Final place: 5th of 5 · Mark: 0 of 100")
    held[0].continue_()
    late.unroute("**/actions/**")
    expect(late.get_by_text("Not handed in. The contest is closed.")).to_be_visible()
    expect(late.get_by_text("was accepted.")).to_be_hidden()

    term.run("contest", "extend", term.file, "cy@example.org", "--until", "2999-02-07")
    folder = write(term.folder / "cy", {"bot.py": python_bot(10)})
    term.run("submit", folder, "--to", term.site.url, "--token", cy["token"])
    expect(card(late, "Against the baselines")).to_contain_text(re.compile("Version 2.*Beaten"))
    term.run("members", "remove", "Di Gone", "--yes")
    assert (
        "Playing only the games of Dunn, Cy."
        in term.run("contest", "close", term.file, "--jobs", 1).stderr
    )
    expect(late.locator(".final")).to_contain_text("Mark: 30 of 100")

    page.get_by_label("Your token").fill(f" <{term.people['']['token']}>. ")
    press(page, "Sign in")
    follow(page, "Staff")
    entries = card(page, "Entries").locator("tbody tr")
    expect(entries).to_have_text(
        [
            re.compile(each)
            for each in ("Berg & Cole.*100$", "Dunn.*Extension.*30$", "505Nothing", "staff")
        ]
    )
    follow(page, "Berg & Cole")
    follow(page, "Version 2")
    expect(page.locator(".source")).to_contain_text("I pick 9")

    for path, least in (("/contests/term", 10), ("/contests/term/member?name=easy", 2)):
        page.goto(path)
        follow_every_count(page, least)
    late.reload()
    follow_every_count(late, 2)

    term.run("contest", "marks", term.file, "--gradebook", "grades.csv")
    assert {row["ID"]: row["term"] for row in rows_in(term.folder / "grades-marked.csv")} == MARKS

    ladder = term.site.api("/api/contests/term")["id"]
    assert len(json.loads(ask(term.site.port, "/api/me", bob["token"]).body)["versions"]) == 3
    stored = b"".join(each.read_bytes() for each in data_folder.rglob("*") if each.is_file())
    assert not [
        each for each in ("Gone", "by Di", di["nickname"], di["email"]) if each.encode() in stored
    ]
    with open_archive(data_folder / "arena.sqlite3") as archive:
        climbed = archive.latest(limit=-1, league=ladder)
    assert len({game.bot_seeds for game in climbed}) == len(climbed)
    term.site.process.stop()
    said = "".join(each.stdout + each.stderr for each in term.servers)
    assert not REAL_NAMES.search(said)
    assert not any(
        row["token"] in said or row["link"][-32:] in said for row in term.people.values()
    )
