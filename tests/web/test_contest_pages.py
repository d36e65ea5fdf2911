"""What a contest's pages do beside the story of a term, which `tests/contest/test_term.py` has."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.contest.hosting import zipped
from tests.contest.test_term import card, hand_in
from tests.processes import require
from tests.programs.samples import write
from tests.web.visitors import MARKUP, follow, press, says, tab_to
from trio_arena.programs.hints import RUNTIMES

SHIPS = """
game = "battleships-rooms"
visitor-bots = 1
[bots]
house = "random"
lost = "dir:lost"
"""
MISSING = next(name for name in reversed(RUNTIMES) if not shutil.which(name))
NOUGHTS = f"""
description = "Be nice. {MARKUP}"
game = "tictactoe"
move-seconds = 20
upload-mb = 1
"""


@pytest.fixture(autouse=True)
def _sandbox():
    require(shutil.which("bwrap"), "bubblewrap is not installed")


def a_member_hands_in_a_starter_and_plays_it(visit, bob):
    page = visit("/contests")
    expect(page.locator(".entry")).to_have_count(2)
    page.get_by_role("link", name="Tic-tac-toe").click()
    expect(page.get_by_text("No bot is in play yet")).to_be_visible()
    expect(page.get_by_text(f"Be nice. {MARKUP}")).to_be_visible()
    expect(card(page, "The rules of Tic-tac-toe")).to_contain_text("20 s, on one core")
    with page.expect_download() as download:
        follow(page, "Python")
    assert download.value.suggested_filename == "bot.py"
    starter = download.value.path().read_text()

    for typed, said in (
        ("mistyped", "That token is wrong"),
        (f"<{bob['link']}>.", "Signed in as bob"),
    ):
        page.get_by_label("Your token").fill(typed)
        press(page, "Sign in")
        expect(page.get_by_text(said)).to_be_visible()
    tab_to(page, page.get_by_role("link", name="Hand in, and see your bot"))
    page.keyboard.press("Enter")
    says(page, "bob")
    hand_in(page, bytes(2**20 + 1), f"{MARKUP}.zip")
    expect(page.get_by_text(f"{MARKUP}.zip is too large")).to_be_visible()
    page.route("**/versions?*", lambda route: route.abort(), times=1)
    hand_in(page, starter)
    expect(page.get_by_text("The server did not answer.")).not_to_contain_text("Not handed in")
    hand_in(page, starter)
    expect(page.get_by_text("Version 1 was accepted")).to_be_visible()
    hand_in(page, zipped({"my bot/bot.py": starter, f"my bot/{MARKUP}.txt": MARKUP}), "my bot.zip")
    press(page, "Put version 1 in play")
    expect(page.get_by_role("button", name="Put version 2 in play")).to_be_visible()
    hand_in(page, zipped({"bot.toml": f'run = "{MISSING} bot"'}), "bot.zip")
    expect(
        page.get_by_text(f"through no fault of yours: this machine has no {MISSING}")
    ).to_be_visible()
    press(page, "Draw a new token")
    token = page.get_by_label("Your new token").inner_text()
    assert token not in page.evaluate(
        "location.href + document.cookie + Object.values(localStorage)"
    )

    follow(page, "Version 2")
    page.get_by_label("File", exact=True).select_option(f"{MARKUP}.txt")
    expect(page.locator(".source pre")).to_have_text(MARKUP)
    follow(page, "Your page")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    other_tab.get_by_label("Your nickname").first.fill("rob")
    press(other_tab, "Change your nickname")
    says(page, "rob")
    other_tab.close()
    follow(page, "Play this bot")
    says(page, "Your turn")
    expect(page.get_by_text("rob (you)")).to_be_visible()
    page.reload()
    says(page, "Your turn")
    press(page, "Resign")
    says(page, "You lose")
    follow(page, "New game")
    says(page, "Your turn")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_a_member_and_visitors_on_a_server_with_two_contests(visit, arena, processes, tmp_path):
    ships, noughts = tmp_path / "ships.toml", tmp_path / "noughts.toml"
    ships.write_text(SHIPS)
    noughts.write_text(NOUGHTS)
    write(tmp_path, {"lost/bot.toml": f'run = "{MISSING} bot"'})
    arena.start("--contest", ships, "--contest", noughts, "--jobs", 1)
    added = processes.run("trio_arena", "members", "add", "bob", "--url", arena.url, "--json")
    visit.expecting_failed_requests = True
    a_member_hands_in_a_starter_and_plays_it(visit, *json.loads(added.stdout))

    page = visit("/contests/ships")
    expect(page.get_by_text("Games wait for the host to mend the server")).to_be_visible()
    page = visit("/contests/ships/play?bot=house", "eve")
    press(page, "Ready")
    says(page, "Your turn")
    late = visit("/contests/ships/play?bot=house", "fay")
    expect(late.get_by_text("all playing other visitors")).to_be_visible()
