import json
import re
import shutil
import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from tests.processes import require
from tests.web.visitors import MARKUP, PHONE, fits_the_screen, follow, press, says, tab_to

ANN = f"{MARKUP}&/?"
CONTEST = f"""
title = "Autumn {MARKUP}"
description = "Be nice. {MARKUP}"
game = "tictactoe"
opening-moves = 0
move-seconds = 20
upload-mb = 1
games-per-pairing = 4
[bots]
house = "best"
"""
CHOICE = "    return random.choice(legal)"
TALKS = f'    print(len(legal), "free {MARKUP}", file=sys.stderr)\n    return legal[0]'


@pytest.fixture(autouse=True)
def _sandbox():
    require(shutil.which("bwrap"), "bubblewrap is not installed")


@pytest.fixture
def links(arena, processes, tmp_path):
    """Starts a contest, and gives each member's personal link."""
    (tmp_path / "autumn.toml").write_text(CONTEST)
    arena.start("--contest", tmp_path / "autumn.toml", "--jobs", 1)
    added = processes.run("trio_arena", "members", "add", ANN, "bob", "--url", arena.url, "--json")
    return {member["name"]: member["link"] for member in json.loads(added.stdout)}


def hand_in(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("or a zip").set_input_files(file)
    press(page, "Hand in")


def zipped(files):
    with zipfile.ZipFile(data := BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def test_a_student_goes_from_the_personal_link_to_a_lost_games_log(
    links, visit, arena, processes, tmp_path
):
    token, asked = links[ANN].partition("token=")[2], []
    page = visit("/leagues")
    page.on("request", lambda request: asked.append(request.url))
    page.goto(links[ANN])
    says(page, f"Autumn {MARKUP}")
    contest = page.url
    expect(page.get_by_text(f"Signed in as {ANN}")).to_be_visible()
    expect(page.get_by_text(f"Be nice. {MARKUP}")).to_be_visible()
    expect(card(page, "The rules of Tic-tac-toe")).to_contain_text("20 s, on one core")
    assert token not in page.evaluate(
        "location.href + document.cookie + Object.values(localStorage)"
    )
    with page.expect_download() as download:
        follow(page, "Python")
    assert download.value.suggested_filename == "bot.py"
    starter = download.value.path().read_text()

    tab_to(page, page.get_by_role("link", name="Hand in, and see your bot"))
    page.keyboard.press("Enter")
    says(page, ANN)
    own_page = page.url
    hand_in(page, "bot (1).py", starter.encode())
    expect(page.get_by_text("Version 1 was accepted")).to_be_visible()
    hand_in(page, "bot.py", starter.replace(CHOICE, f"    raise ValueError('{MARKUP}')").encode())
    expect(page.get_by_text("Version 2 was not accepted")).to_be_visible()
    expect(page.get_by_label("Build log")).to_contain_text(f"ValueError: {MARKUP}")
    expect(card(page, "Versions").locator(".badge")).to_have_text(["Failed", "In play"])

    visit.expecting_failed_requests = True
    hand_in(page, f"{MARKUP}.zip", bytes(2**20 + 1))
    expect(page.get_by_text(f"{MARKUP}.zip is too large")).to_be_visible()
    hand_in(page, "bot.docx", b"not a bot")
    expect(page.get_by_text("it must be a zip, or one file")).to_be_visible()
    files = {"my bot/bot.py": starter.replace(CHOICE, TALKS), f"my bot/{MARKUP}.txt": MARKUP}
    hand_in(page, "my bot.zip", zipped({**files, "__MACOSX/my bot/._bot.py": ""}))
    expect(page.get_by_text("Version 3 was accepted")).to_be_visible()
    follow(page, "Version 3")
    page.get_by_label("File", exact=True).select_option(f"{MARKUP}.txt")
    expect(page.locator(".source pre")).to_have_text(MARKUP)
    source = page.url
    follow(page, "Your page")

    expect(card(page, "Rating over time").locator("polyline")).to_be_attached()
    expect(page.get_by_role("link", name=re.compile(r"Lost against house: \d"))).to_be_visible()
    page.locator(".entry", has_text="house won").filter(has_not_text="Earlier").first.click()
    expect(card(page, "Your bot’s log")).to_be_visible()
    lost = page.url
    game = arena.api("/api" + lost.removeprefix(arena.url))
    own = [game["players"][move["seat"]] == ANN for move in game["moves"]]
    logged = page.locator(".moves li").evaluate_all(
        "lines => lines.map(line => line.querySelector('pre')?.textContent ?? null)"
    )
    assert logged == [f"{9 - n} free {MARKUP}" if hers else None for n, hers in enumerate(own)]
    assert asked
    assert not [url for url in asked if token in url.partition("#")[0]]

    # Another member, on a phone, sees the game but neither the log nor the source.
    bob = visit("/contests#token=mistyped", **PHONE)
    expect(bob.get_by_text("That token is wrong")).to_be_visible()
    bob.get_by_label("Personal link or token").fill(f" <{links['bob']}>. ")
    press(bob, "Sign in")
    expect(bob.get_by_text("Signed in as bob")).to_be_visible()
    expect(card(bob, "Ratings over time").get_by_role("button", name=ANN)).to_be_visible()
    assert fits_the_screen(bob)
    bob.goto(lost)
    expect(bob.locator(".moves li")).to_have_count(len(own))
    expect(bob.locator("pre")).to_have_count(0)
    bob.goto(source)
    says(bob, "Nothing here")
    bob.goto(contest)
    follow(card(bob, "Ladder"), ANN)
    expect(card(bob, "Against each opponent")).to_contain_text("house")
    expect(card(bob, "Hand in")).to_have_count(0)
    assert fits_the_screen(bob)
    follow(bob, "Play this bot")
    says(bob, "Your turn")
    expect(bob.get_by_text("bob (you)")).to_be_visible()
    bob.reload()
    says(bob, "Your turn")
    press(bob, "Resign")
    says(bob, "You lose")
    follow(bob, "New game")
    says(bob, "Your turn")

    page.goto(own_page)
    press(page, "Put version 1 in play")
    expect(page.get_by_role("button", name="Put version 3 in play")).to_be_visible()
    processes.run("trio_arena", "contest", "close", tmp_path / "autumn.toml", "--jobs", 1)
    expect(page.get_by_text("The contest is closed")).to_be_visible()
    page.goto(contest)
    expect(card(page, "Finals").locator(".name")).to_have_count(2)
    expect(card(page, "How to enter")).to_have_count(0)
    press(page, "Sign out")
    expect(page.get_by_label("Personal link or token")).to_be_visible()


def test_a_visitor_plays_a_contests_bot_on_the_games_own_page_within_the_cap(
    visit, arena, tmp_path
):
    ships, discs = tmp_path / "ships.toml", tmp_path / "discs.toml"
    ships.write_text('game = "battleships-rooms"\nvisitor-bots = 1\n[bots]\nhouse = "random"')
    discs.write_text('game = "othello"')
    arena.start("--contest", ships, "--contest", discs)
    page = visit("/contests")
    expect(page.locator(".entry")).to_have_count(2)
    page.get_by_role("link", name="Othello").click()
    expect(page.get_by_text("No bot is in play yet")).to_be_visible()
    page = visit("/contests/ships/play?bot=house", "eve")
    press(page, "Ready")
    says(page, "Your turn")
    late = visit("/contests/ships/play?bot=house", "fay")
    expect(late.get_by_text("all playing other visitors")).to_be_visible()
