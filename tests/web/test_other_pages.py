import re

from playwright.sync_api import expect

from tests.web.visitors import MARKUP, PHONE, fits_the_screen, follow, press, says, shows, tab_to

FLAGS = ("--grace-seconds", 0)


def mark(page, key):
    says(page, "Your turn")
    page.keyboard.press(key)
    expect(page.locator(".square").nth(int(key) - 1).locator(".mark")).to_be_visible()


def cells(rows):
    return rows.evaluate_all("rows => rows.map((row) => [...row.cells].map((c) => c.innerText))")


def test_friends_play_tictactoe_by_keyboard_and_have_a_rematch(guest, site):
    host = guest("/tictactoe?invite", MARKUP)
    says(host, "Waiting for an opponent")
    friend = guest(host.get_by_label("Invitation link").input_value(), "bob", **PHONE)
    says(host, "Your turn")
    for shortcut in ("Alt+9", "Meta+9", "Control+9"):  # they are the browser's, and make no move
        host.keyboard.press(shortcut)
    host.keyboard.press("ArrowUp")
    host.keyboard.press("Enter")
    for page, key in ((friend, "4"), (host, "1"), (friend, "5"), (host, "3")):
        mark(page, key)
    says(host, "You win")
    says(friend, "You lose")
    expect(friend.locator(".winning")).to_have_count(3)
    expect(friend.locator(".rival").last).to_have_text(f"{MARKUP}1 win")
    assert fits_the_screen(friend)

    tab_to(friend, friend.get_by_role("button", name="Rematch"))
    friend.keyboard.press("Enter")
    expect(friend.get_by_text(f"Waiting for {MARKUP}.")).to_be_visible()
    expect(friend.get_by_label("Invitation link")).to_have_count(0)
    press(host, "Rematch")
    says(host, "Their turn")
    mark(friend, "5")
    host.close()
    says(friend, "You win")
    expect(friend.get_by_text("Your opponent did not come back.")).to_be_visible()
    expect(friend.get_by_text(f"{MARKUP} has left.")).to_be_visible()
    assert MARKUP not in str(site.api("/api/games"))


def test_tictactoe_against_a_terminal_ends_in_a_draw_that_can_be_replayed(guest, site):
    page = guest("/tictactoe", "ann")
    says(page, "Waiting for an opponent")
    terminal = site.client("tictactoe", "client", "--name", "bob")
    for key, answer in (("1", "2 2"), ("2", "1 3"), ("7", "2 1"), ("6", "3 2")):
        mark(page, key)
        terminal.type(answer + "\n")
    mark(page, "9")
    says(page, "A draw")
    terminal.expect("(?i)draw")
    follow(page, "Replay")
    expect(page.locator(".square .mark")).to_have_count(9)
    press(page, "Previous move")
    expect(page.get_by_text("Move 8 of 9: bob marked line 3, column 2")).to_be_visible()
    expect(page.locator(".square .mark")).to_have_count(8)


def test_a_whole_game_of_warfare_is_played_watched_and_replayed(guest, site):
    hostile = MARKUP.replace(" ", "/")
    page = guest("/warfare", "ann")
    says(page, "Waiting for others")
    expect(page.get_by_role("log")).to_have_text("you have successfully logged in")
    victim = guest("/warfare", "ANN", **PHONE)
    expect(victim.get_by_text("That name is already taken.")).to_be_visible()
    victim.get_by_label("Your name").fill(hostile)
    press(victim, "Join the game")
    says(victim, "Fire at will")
    terminal = site.client("warfare", "client")
    terminal.type("login bob\n")
    terminal.expect("logged in")
    spectator = guest("/watch")
    spectator.get_by_role("link", name="Warfare").click()

    tab_to(page, page.get_by_role("button", name=f"Shoot {hostile}"))
    page.keyboard.press("Enter")
    says(victim, "You are dead")
    assert fits_the_screen(victim)
    expect(page.get_by_role("log")).to_contain_text(f"{hostile} is dead")
    expect(spectator.get_by_role("log")).to_contain_text(f"ann shot {hostile}")
    expect(page.get_by_text("2 players alive")).to_be_visible()
    scores = [["ann (you)", "alive", "1"], ["bob", "alive", "0"], [hostile, "dead", "-1"]]
    assert cells(page.locator("tbody tr")) == scores

    tab_to(page, page.get_by_label("Command"))
    page.keyboard.type("shoot BOB\n")
    says(page, "You win")
    expect(victim.get_by_text("ann won.")).to_be_visible()
    terminal.expect("winner: ann")
    expect(spectator.get_by_text("Move 5 of 5: ann shot BOB")).to_be_visible()
    follow(page, "Replay")
    press(page, "Previous move")
    assert cells(page.locator("tbody tr")) == [["ann", "alive", "1"], *scores[1:]]


def test_every_page_says_when_the_server_is_away_and_what_a_restart_has_lost(visit, arena):
    arena.start("--limit", "bot-seats=5")
    page = visit("/", "ann")
    follow(page, "Join with bots")
    expect(page.locator(".target")).to_have_count(3)
    expect(page.get_by_role("log")).to_contain_text("3 bots joined the game.")
    visit.expecting_failed_requests = True
    page.get_by_role("button", name="Add bots").dblclick()
    expect(page.get_by_role("log").get_by_text("All 5 bot seats are taken")).to_have_count(1)
    noughts, home = page.context.new_page(), visit("/", **PHONE)
    noughts.goto("/tictactoe?bot=random")
    mark(noughts, "5")
    shows(home, "No replays yet")
    assert fits_the_screen(home)

    assert arena.process.stop() == 0
    expect(home.get_by_role("alert")).to_contain_text("The server is not answering.")
    arena.start()
    for lost in (page, noughts):
        shows(lost, "The server no longer has it, and kept no replay.")
        expect(lost.get_by_role("link", name="Replay", exact=True)).to_have_count(0)
    assert arena.api("/api/live")["games"] == []
    arena.client("tictactoe", "client", "--name", "bob")
    expect(home.get_by_role("link", name=re.compile("bob.*Join"))).to_be_visible()
    expect(home.get_by_text("The server is not answering.")).to_be_hidden()


def test_two_bots_are_started_and_watched_to_the_end(guest):
    page = guest("/watch", **PHONE)
    page.get_by_label("Game", exact=False).first.select_option("tictactoe")
    page.get_by_label("First bot").select_option("best")
    assert fits_the_screen(page)
    press(page, "Start and watch")
    says(page, "best (bot) vs best (bot)")
    expect(page.get_by_text("A draw ·")).to_be_visible()
    follow(page, "Replays")
    expect(page.get_by_role("link", name="best (bot) vs best (bot)")).to_be_visible()
    page.get_by_label("Player").fill("BEST (bot) #2")
    press(page, "Find")
    page.wait_for_url("**player=BEST*")
    expect(page.get_by_role("link", name="best (bot) vs best (bot)")).to_be_visible()
    page.get_by_label("Player").fill("best nobody")
    press(page, "Find")
    expect(page.get_by_text("No game matches")).to_be_visible()


def test_the_theme_follows_the_system_until_it_is_chosen(guest):
    page = guest("/", color_scheme="dark")
    body, dark, light = page.locator("body"), "rgb(11, 18, 32)", "rgb(244, 245, 248)"
    expect(body).to_have_css("background-color", dark)
    press(page, "Switch between light and dark")
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_what_is_missing_is_said_in_words(visit, arena):
    arena.start("--only", "web,rooms")
    visit.expecting_failed_requests = True
    page = visit("/")
    expect(page.locator(".game")).to_have_count(1)
    for path, words in (
        ("/nowhere", "There is no page at this address."),
        ("/games/unknown", "There is no such game"),
        ("/warfare", "This server does not host that game."),
        ("/play?game=othello", "This server does not host that game."),
        ("/join?room=+xxxxxx", "There is no room with the code “XXXXXX”."),
        ("/battleships?room=XXXXXX", "There is no such room."),
        ("/battleships?bot=nobody", "There is no such bot"),
    ):
        page.goto(path)
        expect(page.get_by_text(words)).to_be_visible()


LINES_OF_NAME = """name => {
  const range = new Range();
  range.selectNodeContents(
    [...document.querySelectorAll(".rival *")].findLast((one) => one.textContent === name),
  );
  return range.getClientRects().length;
}"""


def spills(elements):
    elements.first.wait_for()
    return elements.evaluate_all("all => all.some((one) => one.scrollWidth > one.clientWidth)")


def test_a_phone_shows_levels_headlines_and_names_whole(guest):
    page = guest("/", "LuckyMarlin", **PHONE)
    assert not spills(page.locator(".segments"))
    heights = page.locator(".segments span").evaluate_all("all => all.map((s) => s.offsetHeight)")
    assert max(heights) < 1.2 * min(heights)  # none takes two lines
    page.goto("/battleships?bot=random")
    says(page, "Lay out your fleet")
    assert not spills(page.locator("h1"))
    page.goto("/tictactoe?bot=random")
    says(page, "Your turn")  # the bot has moved by then, if it is first
    assert page.evaluate(LINES_OF_NAME, "LuckyMarlin") == 1
