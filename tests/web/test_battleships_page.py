import json
import re

from playwright.sync_api import expect

from tests.web.visitors import MARKUP, PHONE, fits_the_screen, follow, press, says, tab_to

OVER = re.compile("You win|You lose")
# In the page, since driving sixty shots from outside costs several times as much.
FIRE_TO_THE_END = """async () => {
  const status = document.querySelector(".status");
  const changed = () =>
    new Promise((done) => new MutationObserver(done).observe(status, { attributes: true }));
  let fired = 0;
  for (; status.dataset.tone === "turn"; fired++) {
    document.querySelector("button.cell[data-shot='']").click();
    while (status.dataset.tone === "waiting") await changed();
  }
  return fired;
}"""


def waters(page, title):
    return page.get_by_role("region", name=title, exact=True)


def shots(board):
    return board.locator(".cell:not([data-shot=''])")


def labels(elements):
    return elements.evaluate_all("all => all.map((element) => element.ariaLabel)")


def fire(page, cell):
    says(page, "Your turn")
    page.get_by_role("button", name=cell, exact=True).click()
    expect(page.get_by_role("button", name=re.compile(f"^{cell}, (miss|hit)"))).to_be_visible()


def kept_seat(page):
    key, seat = page.evaluate("Object.entries(localStorage).find(([key]) => key.includes('seat'))")
    return key, json.loads(seat)


def start_against_a_bot(guest, **options):
    page = guest("/battleships?bot=random", "ann", **options)
    expect(page.get_by_text("You are playing random (bot).")).to_be_visible()
    return page


def test_a_game_is_begun_by_keyboard_played_to_its_end_and_replayed(guest):
    page = guest("/")
    card = page.get_by_role("region", name="Battleships", exact=True)
    tab_to(page, card.get_by_role("radio", name="Hunter"))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_text("You are playing density (bot).")).to_be_visible()
    page.keyboard.press("Enter")
    says(page, "Your turn")
    for key in ["ArrowUp", "ArrowLeft"] * 4:
        page.keyboard.press(key)
    for key, cell in (("ArrowRight", "A0"), ("ArrowDown", "A1"), ("ArrowLeft", "B1")):
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"You: {cell},")).to_be_visible()
        says(page, "Your turn")
        page.keyboard.press(key)
    fired = 3 + page.evaluate(FIRE_TO_THE_END)
    says(page, OVER)
    expect(shots(waters(page, "density (bot)"))).to_have_count(fired)
    expect(waters(page, "density (bot)").locator(".hull")).to_have_count(10)
    expect(page.get_by_text("0 of 10 ships left", exact=True)).to_be_visible()

    tab_to(page, page.get_by_role("link", name="Replay", exact=True))
    page.keyboard.press("Enter")
    slider = page.get_by_role("slider")
    theirs = waters(page, "density (bot)")
    expect(shots(theirs)).to_have_count(fired)
    page.get_by_role("switch", name="Heat map").check()
    expect(theirs.locator(".hottest").first).to_be_visible()
    expect(slider).to_have_value("0")
    page.get_by_role("switch", name="Heat map").uncheck()
    expect(theirs.locator(".hottest")).to_have_count(0)
    slider.fill("3")
    expect(page.get_by_text(re.compile(r"Move 3 of \d+: \w+ fired at A1"))).to_be_visible()
    expect(shots(theirs)).to_have_count(2)
    slider.press("ArrowLeft")
    page.get_by_role("switch", name="Heat map").check()
    expect(theirs.locator(".hottest").first).to_be_visible()
    assert not {"A0, miss", "A0, hit"} & set(labels(theirs.locator(".hottest")))
    page.wait_for_url("**?move=2")

    stranger = guest(page.url, **PHONE)
    expect(shots(waters(stranger, "density (bot)"))).to_have_count(1)
    assert fits_the_screen(stranger)
    press(stranger, "Play")
    expect(stranger.get_by_role("slider")).not_to_have_value("2")


def test_whoever_comes_first_opens_a_room_and_the_next_joins_it(guest, site):
    page = guest("/battleships", "ann")
    expect(page.get_by_text("Your opponent has not come yet.")).to_be_visible()
    (room,) = site.api("/api/live?status=waiting")["games"]
    press(page, "Leave")
    says(page, "Pick a game")
    terminal = site.client("rooms", "client", "--name", "bob")
    terminal.type(f"join-room {room['code']}\ncreate-room\n")
    terminal.expect("(?s)no such room.*You are in room")
    page.get_by_role("region", name="Battleships", exact=True).get_by_text("Play anyone").click()
    expect(page.get_by_text("You are playing bob.")).to_be_visible()


def test_ships_are_dragged_turned_and_shuffled_and_the_server_gets_that_layout(guest):
    page = start_against_a_bot(guest)
    pieces = page.locator(".piece")
    first, ready = pieces.first, page.get_by_role("button", name="Ready")
    before = labels(pieces)
    press(page, "Shuffle")
    assert labels(pieces) != before

    board = page.locator(".waters").bounding_box()
    first.hover()
    page.mouse.down()
    page.mouse.move(board["x"] + 2, board["y"] + 2, steps=3)
    page.mouse.up()
    expect(first).to_have_accessible_name(re.compile("at A0"))
    if "down" in labels(first)[0]:
        press(page, "Rotate")
    first.click()
    expect(first).to_have_accessible_name("Ship of length 5 at A0, pointing down")
    for key in ("r", "ArrowUp", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(first).to_have_accessible_name("Ship of length 5 at A0, pointing right")

    for row in range(1, 10):
        page.keyboard.press("Tab")
        if "down" in labels(pieces)[row]:
            page.keyboard.press("Space")
        for key in ["ArrowUp", "ArrowLeft"] * 9:
            page.keyboard.press(key)
        expect(ready).to_be_disabled()
        expect(page.get_by_text("The striped ships overlap.")).to_be_visible()
        for _ in range(row):
            page.keyboard.press("ArrowDown")
    ready.click()
    says(page, "Your turn")
    lengths = zip("ABCDEFGHIJ", (5, 4, 4, 3, 3, 3, 2, 2, 2, 2), strict=True)
    wanted = [f"{row}{column}, ship" for row, length in lengths for column in range(length)]
    assert labels(waters(page, "Your fleet").get_by_role("img", name="ship")) == wanted


def test_the_server_has_the_last_word_on_a_ship_and_on_a_shot(guest):
    page = start_against_a_bot(guest)
    key, seat = kept_seat(page)
    seat["plan"]["fleet"][0] = {"x": 9, "y": 20, "length": 5, "direction": "right"}
    page.add_init_script(f"localStorage[{key!r}] = {json.dumps(seat)!r}")
    page.reload()
    expect(page.get_by_text("You are playing random (bot).")).to_be_visible()
    press(page, "Ready")
    expect(page.get_by_text("The ship would run off the board.")).to_be_visible()
    press(page, "Shuffle")
    press(page, "Ready")
    fire(page, "C3")
    says(page, "Your turn")
    page.get_by_role("button", name="C3,").click()
    expect(page.get_by_text("C3 was already shot.")).to_be_visible()
    with page.expect_websocket(lambda socket: "resume=" in socket.url):
        page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.get_by_text("You: C3,")).to_be_visible()
    fire(page, "C4")
    page.close()


def test_a_game_outlasts_a_reload_a_change_of_network_and_a_restart_of_the_server(visit, arena):
    arena.start("--verbose", "--grace-seconds", 600)
    page = start_against_a_bot(visit, **PHONE)
    assert fits_the_screen(page)
    ship = page.locator(".piece").first
    pointing = ship.get_attribute("data-direction")
    ship.tap()
    expect(ship).not_to_have_attribute("data-direction", pointing)
    press(page, "Shuffle")
    layout = labels(page.locator(".piece"))
    page.reload()
    says(page, "Lay out your fleet")
    assert labels(page.locator(".piece")) == layout
    press(page, "Ready")
    fire(page, "B2")
    fire(page, "C7")
    says(page, "Your turn")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"[345]:\d\d"))
    assert fits_the_screen(page)
    boards = labels(page.locator(".waters .cell"))

    page.reload()
    says(page, "Your turn")
    assert labels(page.locator(".waters .cell")) == boards
    token = kept_seat(page)[1]["token"]
    (live,) = arena.api("/api/live")["games"]
    assert token not in page.url + page.content() + str(arena.api(f"/api/games/{live['id']}"))

    visit.expecting_failed_requests = True
    with page.expect_websocket(lambda socket: "resume=" in socket.url):
        page.evaluate("dispatchEvent(new Event('online'))")
    says(page, "Your turn")
    first_run = arena.process
    assert first_run.stop() == 0
    assert "register" in first_run.stderr
    assert token not in first_run.stderr
    expect(page.get_by_text("The server is not answering.")).to_be_visible()
    arena.start("--grace-seconds", 600)
    says(page, "Your turn")
    expect(page.get_by_text("The server is not answering.")).to_be_hidden()
    assert labels(page.locator(".waters .cell")) == boards
    fire(page, "J9")


def test_a_friend_comes_by_an_invitation_that_is_never_listed(guest, site):
    def listed():
        return str([site.api(path)["games"] for path in ("/api/live", "/api/games")])

    host = guest("/", MARKUP)
    host.get_by_role("region", name="Battleships", exact=True).get_by_text(
        "Invite a friend"
    ).click()
    link = host.get_by_label("Invitation link").input_value()
    press(host, "Ready")
    says(host, "Waiting for an opponent")
    assert MARKUP not in listed()

    friend = guest(link, "bob")
    expect(friend.get_by_text(f"You are playing {MARKUP}.")).to_be_visible()
    press(friend, "Ready")
    fire(host, "A0")
    fire(friend, "J9")
    expect(waters(friend, MARKUP)).to_be_visible()
    expect(waters(host, "Your fleet")).to_contain_text("Last shot: J9")
    assert MARKUP not in listed()

    press(friend, "Resign")
    says(host, "You win")
    assert MARKUP not in listed()
    follow(host, "Replay")
    says(host, f"{MARKUP} vs bob")

    friend.reload()
    expect(friend.get_by_text("You resigned.")).to_be_visible()
    key, seat = kept_seat(friend)
    friend.add_init_script(f"localStorage[{key!r}] = {json.dumps({**seat, 'token': 'lost'})!r}")
    friend.reload()
    says(friend, "That game is over")
    follow(friend, "Replay")
    says(friend, f"{MARKUP} vs bob")
    friend.close()


def test_a_browser_plays_a_terminal_while_a_spectator_sees_no_ship(visit, arena):
    arena.start("--no-store")
    page = visit("/", "ann")
    terminal = arena.client("rooms", "client", "--name", MARKUP)
    terminal.type("create-room\n")
    page.get_by_role("region", name="Open rooms").get_by_role("link", name=MARKUP).click()
    expect(page.get_by_text(f"You are playing {MARKUP}.")).to_be_visible()
    terminal.type("auto\nshoot B3\n")
    press(page, "Ready")
    expect(waters(page, "Your fleet")).to_contain_text("Last shot: B3")

    spectator = visit("/")
    spectator.get_by_role("region", name="Live games").get_by_role("link", name=MARKUP).click()
    says(spectator, f"{MARKUP} vs ann")
    fire(page, "D4")
    terminal.expect("D4")
    expect(waters(spectator, MARKUP)).to_contain_text("Last shot: D4")
    expect(spectator.locator(".hull")).to_have_count(0)

    visit.expecting_failed_requests = True
    busy = {"status": 429, "json": {"error": "the server is busy"}}
    spectator.route("**/api/games/*", lambda route: route.fulfill(**busy), times=1)
    terminal.type("exit\n")
    says(page, "You win")
    expect(spectator.get_by_text(f"ann won: {MARKUP} left")).to_be_visible()
    expect(spectator.locator(".hull")).to_have_count(20)
