"""Friends who keep their seats and play on, in every game. One server serves all of these."""

import json
import re
from itertools import takewhile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.proxy import reverse_proxy
from tests.web.visitors import PHONE, fits_the_screen, follow, press, says, shows, tab_to

LONG = "Bartholomew of the Long Name 1"
OVER = re.compile("You win|You lose|A draw|You came")
CARD_GAME = "openspiel:kuhn_poker"
NIM = f"{Path(__file__).with_name('own_games.py')}:Nim"
FLAGS = ("--grace-seconds", 600, "--game", NIM, "--game", CARD_GAME)


def invite(guest, path, *names, **options):
    """Return the host's page, each friend's page, and the link."""
    host = guest(path, "ann")
    link = host.get_by_label("Invitation link").input_value()
    return host, *(guest(link, name, **options) for name in names or ["bob"]), link


def choose(page, label):
    says(page, "Your turn")
    press(page, label)


def test_othello_is_played_by_keyboard_watched_and_replayed(guest):
    host = guest("/", "ann")
    host.get_by_role("region", name="Othello").get_by_text("Play anyone").click()
    says(host, "Waiting for an opponent")
    friend = guest("/", LONG, **PHONE)
    friend.get_by_role("region", name="Open rooms").get_by_role("link", name="Othello").click()
    says(friend, "Their turn")
    board = friend.locator(".tiles").bounding_box()
    spectator = guest("/watch")
    spectator.get_by_role("link", name=f"ann vs {LONG}").click()

    says(host, "Your turn")
    expect(host.get_by_role("button", name="d3:")).to_be_focused()
    for key in ("ArrowDown", "ArrowLeft", "Enter"):
        host.keyboard.press(key)
    expect(spectator.get_by_role("img", name="c4: black disc")).to_be_visible()
    expect(host.get_by_role("timer")).to_be_visible()
    says(friend, "Your turn")
    assert friend.locator(".tiles").bounding_box() == board
    assert fits_the_screen(friend)
    friend.get_by_role("button", name="c3:").tap()
    says(host, "Your turn")
    press(host, "Resign")

    says(friend, "You win")
    moves = spectator.get_by_role("list", name="Moves").get_by_role("button")
    expect(moves).to_have_text(["1ann chose c4", f"2{LONG} chose c3"])
    moves.first.click()
    expect(spectator.locator("[data-piece=disc]")).to_have_count(5)
    spectator.get_by_label("Seen by").select_option(LONG)
    expect(spectator.locator(".player").last).to_contain_text(f"{LONG}White: 1")
    spectator.wait_for_url("**?move=1&seat=1")


def test_three_riders_steer_at_once_and_a_bot_fills_the_last_seat(guest):
    host = guest("/", "ann")
    card = host.get_by_role("region", name="Light cycles")
    card.get_by_label("Players").fill("3")
    card.get_by_text("Invite a friend").click()
    says(host, "Waiting for 2 more players")
    code = host.url.partition("room=")[2]
    friend = guest("/", "bob")
    friend.get_by_label("Room code").fill(f" {code.lower()}")
    press(friend, "Join")
    says(host, "Waiting for 1 more player")
    press(host, "Add a bot")
    says(friend, "Your turn")
    before = friend.locator(".tiles").inner_html()
    says(host, "Your turn")
    host.keyboard.press("ArrowUp")
    says(host, "You chose Up")
    expect(friend.locator(".player[data-due]")).to_have_count(1)
    assert friend.locator(".tiles").inner_html() == before
    friend.locator(".choice").first.click()
    says(host, "Your turn")
    expect(host.locator("[data-piece=block]")).to_have_count(3)
    press(host, "Resign")
    says(host, "You resigned")
    press(friend, "Resign")
    says(host, OVER)
    follow(host, "Replay")
    expect(host.locator(".moves button").first.locator("b")).to_have_count(3)


def test_a_game_with_no_scene_has_its_fields_and_buttons_and_a_rematch(guest):
    host, friend, link = invite(guest, "/play?game=nim&invite&option.heap=3")
    shows(host, "left: 3")
    shows(host, "Whoever takes the last one wins.")
    says(host, "Your turn")
    host.get_by_role("button", name="stones: 1").dblclick()
    tab = friend.context.new_page()
    friend.close()
    shows(host, "bob lost the connection")
    friend = tab
    friend.goto(link)
    choose(friend, "stones: 2")
    says(friend, "You win")

    press(host, "Rematch")
    shows(friend, "ann wants a rematch.")
    shows(host, "You asked for a rematch. Waiting for bob.")
    press(friend, "Rematch")
    choose(friend, "stones: 2")
    choose(host, "stones: 1")
    shows(host, "Wins: bob 1, you 1")
    follow(host, "Replay")
    shows(friend, "ann has left.")
    expect(friend.get_by_role("button", name="Rematch")).to_have_count(0)
    press(host, "Previous move")
    shows(host, "Move 1 of 2: bob chose stones: 2")
    shows(host, "left: 1")


def test_a_page_never_receives_the_card_of_another_seat(guest, site):
    """Kuhn poker's observation is the seat's own card, which a replay gives away afterwards."""
    host = guest("/", "ann")
    frames = []
    host.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    host.get_by_role("region", name="Kuhn").get_by_text("Play anyone").click()
    says(host, "Waiting for an opponent")
    friend = guest(f"/play?game={CARD_GAME}", "bob")
    choose(host, "Bet")
    says(friend, "Your turn")
    (live,) = [game for game in site.api("/api/live")["games"] if game["game"] == CARD_GAME]
    watched = site.api(f"/api/games/{live['id']}")
    choose(friend, "Pass")
    says(host, "You win")
    shows(host, "bob was dealt")

    ours, theirs = (
        [
            scene[0]["text"]
            for scene in site.api(f"/api/games/{live['id']}/scenes?seat={seat}")["scenes"]
        ]
        for seat in (0, 1)
    )
    assert not set(ours) & set(theirs)
    in_play = takewhile(lambda message: not message.get("result"), map(json.loads, frames))
    received = set(strings_in(list(in_play)))
    assert set(ours[:-1]) <= received
    assert not set(theirs) & received
    assert sum(text.startswith("Deal:") for text in received) == 1
    assert not {*ours, *theirs} & set(strings_in(watched))
    assert "Deal:" not in str(watched)


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings_in(part)


@pytest.mark.parametrize("path", ["/battleships?invite", "/play?game=battleships-p2p&invite"])
def test_friends_have_a_rematch_of_battleships(guest, path):
    host, friend, _ = invite(guest, path)
    shows(host, "You are playing bob.")
    press(host, "Ready")
    press(friend, "Ready")
    says(host, "Your turn")
    expect(friend.get_by_role("timer")).to_be_visible()
    press(friend, "Resign")
    says(friend, "You lose")
    expect(friend.get_by_role("region", name="ann").locator(".hull, .bent")).to_have_count(10)

    press(friend, "Rematch")
    shows(host, "bob wants a rematch.")
    press(host, "Rematch")
    says(host, "Lay out your fleet")
    shows(host, "Wins: you 1, bob 0")
    press(friend, "Ready")
    if path.startswith("/battleships"):
        expect(friend.get_by_role("button", name="Your layout is final")).to_be_disabled()
    host.reload()
    press(host, "Ready")
    says(friend, "Your turn")
    press(host, "Resign")
    shows(friend, "Wins: you 1, ann 1")
    host.close()
    shows(friend, "ann has left.")


@pytest.mark.parametrize("path", ["/battleships?", "/tictactoe?", "/play?game=leduc-poker&"])
def test_a_seat_belongs_to_the_browser(guest, path):
    host = guest(f"{path}invite", "ann")
    link = host.get_by_label("Invitation link").input_value()
    again = host.context.new_page()
    again.goto(link)
    says(host, "Open in another tab")
    expect(again.get_by_label("Invitation link")).to_be_visible()
    friend = guest(link, "bob")
    expect(friend.get_by_role("button", name="Resign")).to_be_visible()
    again.close()
    shows(friend, "ann lost the connection")

    host.goto("/")
    host.get_by_role("region", name="Your games").get_by_role("link", name="ann vs bob").click()
    expect(friend.get_by_text("lost the connection")).to_have_count(0)
    press(host, "Resign")
    says(friend, "You win")


def test_two_tabs_play_each_other_on_purpose(guest):
    page = guest("/tictactoe?invite", "ann")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Take the next seat yourself").click()
    opened.value.get_by_role("button", name="Resign").wait_for()
    says(page, "Your turn")
    page.keyboard.press("5")
    opened.value.reload()
    says(opened.value, "Your turn")
    shows(page, "ann 2")


def test_a_rematch_of_tictactoe_is_never_given_to_a_stranger(guest):
    host = guest("/tictactoe", "ann")
    says(host, "Waiting for an opponent")
    friend = guest("/tictactoe", "bob")
    press(friend, "Resign")
    press(host, "Rematch")
    stranger = guest("/tictactoe", "cy")
    says(stranger, "Waiting for an opponent")
    tab_to(friend, friend.get_by_role("button", name="Rematch"))
    friend.keyboard.press("Enter")
    says(friend, "Your turn")
    shows(friend, "Wins: you 0, ann 1")
    says(stranger, "Waiting for an opponent")


def test_warfare_survives_a_reload_and_its_rematch_is_private(guest):
    ann = guest("/warfare", "Ann Lee")
    says(ann, "Waiting for others")
    shows(ann, "A kill scores 1.")
    bob, cy = guest("/warfare", "bob"), guest("/warfare", "cy")
    ann.get_by_role("button", name="Shoot cy").dblclick()
    says(cy, "You are dead")
    shows(cy, "Ann_Lee shot you.")
    expect(cy.locator(".arena h2")).to_have_text("Players")
    expect(bob.locator(".arena h2")).to_have_text("Pick a target")
    ann.reload()
    expect(ann.locator("tr.me td")).to_have_text(["Ann_Lee (you)", "alive", "1"])
    press(ann, "Shoot bob")
    says(ann, "You win")

    press(bob, "Rematch")
    shows(ann, "bob wants a rematch.")
    follow(cy, "New game")
    says(cy, "Waiting for others")
    shows(ann, "cy has left.")
    ann.reload()
    bob.reload()
    shows(bob, "Ann_Lee shot you. Ann_Lee won.")
    shows(bob, "You asked for a rematch. Waiting for Ann_Lee.")
    press(ann, "Rematch")
    says(bob, "Fire at will")
    expect(bob.locator(".target")).to_have_count(1)
    press(bob, "Shoot Ann_Lee")
    shows(bob, "Wins: Ann_Lee 1, you 1")
    says(cy, "Waiting for others")
    ann.goto("/")
    expect(ann.get_by_label("Your name")).to_have_value("Ann Lee")


def test_the_pages_and_copy_link_work_on_plain_http_behind_nginx(guest, site, tmp_path):
    with reverse_proxy(site.port, tmp_path) as proxy:
        host = guest(f"{proxy}/play?game=nim&invite&option.heap=1", "ann")
        assert host.evaluate("[isSecureContext, !!navigator.clipboard]") == [False, False]
        press(host, "Copy link")
        shows(host, "Copied")
        pasted = host.context.new_page()
        pasted.goto(f"{proxy}/")
        pasted.get_by_label("Room code").focus()
        pasted.keyboard.press("ControlOrMeta+V")
        expect(pasted.get_by_label("Room code")).to_have_value(host.url)
        friend = guest(host.url, "bob")
        choose(host, "stones: 1")
        says(friend, "You lose")
        follow(friend, "Replay")
        shows(friend, "left: 0")
        friend.goto(f"{proxy}/watch")
        friend.get_by_label("Game", exact=False).first.select_option("nim")
        friend.get_by_role("button", name="Start and watch").dblclick()
        shows(friend, re.compile(r"random \(bot\) #[12] won"))
        assert len(site.api("/api/games?system=exhibition")["games"]) == 1
        for page in (pasted, host, friend):
            page.close()  # before the proxy goes
