"""Every game's pages explain it, do what is meant, let people meet, and say what happened."""

import json
import re
import socket
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.processes import PATIENCE
from tests.web.visitors import PHONE, fits_the_screen, follow, press, says, shows
from trio_arena.games.catalog import GAMES

POKER = "openspiel:leduc_poker"
FLAGS = ("--grace-seconds", 600, "--game", POKER)
OWN_PAGES = {"battleships-rooms": "/battleships?", "tictactoe": "/tictactoe?"}
#: What each game must say with its two names, to tell whose pieces are whose.
SIDES = {"othello": ("Black", "White"), "light-cycles": ("Blue", "Orange"), POKER: ("0", "1")}

every_game = pytest.mark.parametrize("game", [*GAMES, POKER])


def address(game, way):
    return OWN_PAGES.get(game, f"/play?game={game}&") + way


@pytest.fixture
def program(site):
    """Seats a program by its hello, and gives a function that plays its next turn."""
    port = site.process.expect(r"trio_arena\.custom client --port (\d+)")[1]

    def seat(name, **hello):
        link = stack.enter_context(socket.create_connection(("127.0.0.1", int(port)), PATIENCE))
        lines = stack.enter_context(link.makefile())

        def send(message):
            link.sendall(json.dumps(message).encode() + b"\n")

        def play(action):
            next(line for line in lines if json.loads(line)["type"] == "turn")
            send(action)

        send({"type": "hello", "name": name, **hello})
        assert json.loads(lines.readline())["type"] == "seated"
        return play

    with ExitStack() as stack:
        yield seat


def host(guest, game, more="", **options):
    """Open an invitation, and return the page and the room's code."""
    page = guest(address(game, f"invite{more}"), "ann", **options)
    hint = page.get_by_text(re.compile(r"The room’s code is \w{6}\."))
    return page, re.search(r"code is (\w+)", hint.inner_text())[1]


def begin(page, game):
    if game.startswith("battleships"):
        press(page, "Ready")
    says(page, "Your turn")


def choose(page, label):
    says(page, "Your turn")
    page.locator(".choice", has_text=label).click()


def square(page, name):
    return page.get_by_role("button", name=f"{name}:")


def click_quickly(page, target, times):
    """As one burst, in which the browser counts each click as one more of a multiple click."""
    target.hover()
    for count in range(1, times + 1):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)


def set_hidden(page, hidden):
    with page.expect_response("**/actions/seat*"):
        page.evaluate(
            """hidden => {
              Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )


# A game is understood by someone who has not read its rules.


@every_game
def test_a_page_says_whose_side_is_whose_and_why_a_press_does_nothing(guest, game):
    page = guest(address(game, "bot=random"), "ann", **PHONE)
    begin(page, game)
    if game.startswith("battleships"):
        expect(page.get_by_role("region", name="random (bot)", exact=True)).to_be_visible()
        expect(page.get_by_role("region", name="Your fleet", exact=True)).to_be_visible()
        wrong, why = page.locator("button.cell").first, "already"
    elif game == "tictactoe":
        expect(page.locator(".rival", has_text="ann").get_by_role("img", name="X")).to_be_visible()
        wrong, why = page.locator("button.square").first, "taken"
    else:
        ann, bot = SIDES.get(game, ("", ""))
        expect(page.locator(".player")).to_have_text(
            [re.compile(rf"ann \(you\).*{ann}"), re.compile(rf"random \(bot\).*{bot}")]
        )
        wrong, why = page.locator(".scene [aria-disabled=true]").first, "You cannot"
    if why != "You cannot":
        wrong.tap()
        expect(wrong).to_have_attribute("aria-label", re.compile("miss|hit|: X"))
        says(page, "Your turn")
    if game != POKER:  # which offers nothing that is not legal
        wrong.click(force=True)
        expect(page.locator(".status p")).to_contain_text(why)
    assert fits_the_screen(page)


def test_a_forced_pass_is_explained_to_both_players(guest, program):
    page, code = host(guest, "othello")
    bob = program("bob", join=code)
    for black, white in (("d3", "c3"), ("b3", "b2"), ("f5", "a3"), ("a1", "c1")):
        says(page, "Your turn")
        square(page, black).click()
        bob({"square": white})
    shows(page, "You have no square that traps a disc, and so must pass.")
    page.keyboard.press("p")
    shows(page, "Black had no square that traps a disc, and passed.")
    square(page, "h8").click(force=True)
    shows(page, "It is not your turn.")


def test_poker_counts_chips_names_the_hand_and_says_what_resigning_costs(guest, program):
    page, code = host(guest, "leduc-poker")
    bob = program("bob", join=code)
    for _ in range(2):
        choose(page, "Check")
        bob({"move": "call"})
    shows(page, re.compile(r"^(A (pair of \w+|king|queen) beats a \w+|Both have a \w+, .*)\.$"))
    shows(page, re.compile(r"^Chips: you (\+1, bob -1|-1, bob \+1|0, bob 0)$"))

    page.goto(address("leduc-poker", "bot=random"))
    press(page, "Resign")
    shows(page, "random (bot) won 13 chips: ann resigned.")
    expect(page.locator(".player").first).to_contain_text("Resigned")
    shows(page, "Chips: you -13, random (bot) +13")
    assert "It costs 13 chips" in guest.confirmed[0]


def test_a_crashed_rider_is_told_so_while_the_others_ride_on(guest, program):
    page, code = host(guest, "light-cycles", "&option.players=3&option.size=6")
    bob, cy = program("bob", join=code), program("cy", join=code)
    for _ in range(2):
        choose(page, "Up")
        bob({"direction": "left"})
        cy({"direction": "down"})
    says(page, "You are out")
    expect(page.locator(".player").first).to_contain_text("Blue, crashed")
    expect(page.get_by_role("button", name="Resign")).to_have_count(0)


def test_an_openspiel_card_game_shows_what_is_public_and_at_last_the_whole_table(
    guest, site, program
):
    ann = program("ann", game=POKER, token=True)
    bob = program("bob", game=POKER, token=True)
    ann({"id": 2})
    bob({"id": 1})
    page = guest("/", **PHONE)
    expect(page.get_by_role("heading", name=re.compile("Leduc poker", re.I))).to_have_text(
        ["Leduc Poker (OpenSpiel)", "Leduc poker"]
    )
    page.get_by_role("link", name=re.compile(r"ann vs bob Leduc Poker \(OpenSpiel\)")).click()
    lines = page.locator(".things:has(h2)")
    expect(lines).to_have_text(["annRaise", "bobCall", re.compile(r"By chanceChance outcome:\d")])
    expect(page.locator(".player")).to_contain_text(["annPlayer 0", "bobPlayer 1"])
    ann({"id": 1})
    bob({"id": 1})
    expect(lines).to_contain_text(
        ["The whole table", "ann was dealt", "bob was dealt", "By chance"]
    )
    assert page.locator(".fixed").evaluate("text => text.scrollWidth <= text.clientWidth")
    page.get_by_label("Seen by").select_option("bob")
    shows(page, "[Observer: 1]")
    assert page.locator(".fixed").first.evaluate("text => text.scrollWidth <= text.clientWidth")


# Input does what was meant.


@every_game
def test_a_double_click_makes_one_move_and_no_button_changes_its_place(guest, site, game):
    page, _ = host(guest, game)
    friend = guest(page.url, "bob")
    if game.startswith("battleships"):
        press(friend, "Ready")
    begin(page, game)
    choices = page.locator(".choice")
    places = {each.inner_text(): each.bounding_box() for each in choices.all()}
    moves = "button.cell, button.square, .choice[aria-disabled=false], .tile[data-offer]"
    click_quickly(page, page.locator(moves).last, 2)
    says(friend, "Your turn")
    # Where all move at once, the click that ends a step makes the same button a new move.
    click_quickly(friend, friend.locator(moves).nth(-2), 1 if game == "light-cycles" else 2)
    says(page, "Your turn")
    expect(page.locator(".status p")).not_to_contain_text(re.compile("not your turn|already"))
    for each in choices.all():
        assert places.get(each.inner_text(), each.bounding_box()) == each.bounding_box()
    press(friend, "Resign")
    says(friend, "You lose")
    game_id = friend.get_by_role("link", name="Replay", exact=True).get_attribute("href")
    made = site.api(f"/api{game_id}")["moves"]
    shots = [move for move in made if "shot" in move or not game.startswith("battleships")]
    assert [move["seat"] for move in shots] == [0, 1]


def test_eight_quick_taps_make_eight_moves(guest):
    page = guest(address("light-cycles", "bot=greedy&option.size=20"), "ann", **PHONE)
    says(page, "Your turn")
    click_quickly(page, page.locator(".choice", has_text="Right"), 8)
    expect(page.locator(".tile [data-piece=block][data-colour=blue]")).to_have_count(8)
    says(page, "Your turn")


def test_a_choice_that_waits_for_others_is_shown_also_after_a_reload(guest, program):
    page, code = host(guest, "light-cycles")
    bob = program("bob", join=code)
    choose(page, "Down")
    for _ in range(2):
        says(page, "You chose Down")
        expect(page.locator(".choice[data-chosen]")).to_contain_text("Down")
        page.reload()
    says(page, "You chose Down")
    page.keyboard.press("ArrowRight")
    shows(page, "You have chosen already.")
    bob({"direction": "up"})
    says(page, "Your turn")
    expect(page.locator("[data-chosen]")).to_have_count(0)


# People who want to play meet, and a page says what happened.


@every_game
def test_a_game_waits_for_its_host_and_a_resignation_is_told_as_one(guest, game):
    ann, code = host(guest, game)
    set_hidden(ann, True)
    bob = guest(f"/join?room={code.lower()}", "bob")
    shows(bob, "ann stepped away. It starts when all are here.")
    says(ann, "Come back to play")
    set_hidden(bob, True)
    says(bob, "Come back to play")
    set_hidden(bob, False)
    says(bob, "Nearly ready")
    expect(bob.get_by_role("timer")).to_be_hidden()
    set_hidden(ann, False)
    if one_of_each_server := game in (*OWN_PAGES, "othello"):
        shows(guest(ann.url, "cy"), "That room is full.")
    press(ann, "Resign")
    says(ann, "You lose")
    expect(ann.locator("[data-piece=dot]")).to_have_count(0)
    says(bob, "You win")
    expect(bob.locator(".status p")).to_contain_text("resigned")
    if one_of_each_server:
        follow(bob, "Replay")
        shows(bob, "bob won: ann resigned")


def test_one_who_walks_away_from_a_public_room_keeps_nobody_apart(guest, program):
    ann = guest(address("light-cycles", "option.players=3"), "ann")
    says(ann, "Waiting for 2 more players")
    bob = guest(address("light-cycles", "option.players=3"), "bob")
    says(ann, "Waiting for 1 more player")
    seat = bob.url
    bob.goto("/")
    expect(ann.locator(".player").nth(1)).to_contain_text("Away")
    expect(bob.get_by_role("region", name="Open rooms")).to_contain_text("1 of 3 seats")
    hello = {"game": "light-cycles", "options": {"players": 3}, "token": True}
    program("cy", **hello)
    shows(ann, "bob stepped away.")
    program("di", **hello)
    expect(ann.locator(".player strong")).to_have_text(["ann (you)", "cy", "di"])
    says(ann, "Your turn")
    bob.goto(seat)
    shows(bob, "Your seat was given up before the game began")


def test_a_refused_name_is_asked_for_again_on_every_page(guest):
    page = guest("/", "ann (bot)")
    for path in ("/warfare", *OWN_PAGES.values(), address("othello", "bot=random")):
        page.goto(path)
        shows(page, "Only the server's own bots have a name that ends in (bot).")
    page.get_by_label("Your name").fill("ann")
    press(page, "Join the game")
    shows(page, "ann (you)")
    page.reload()
    shows(page, "ann (you)")
