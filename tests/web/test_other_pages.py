import json
import re

from playwright.sync_api import expect

from tests.web.visitors import MARKUP, PHONE, fits_the_screen, follow, press, says, tab_to


def mark(page, key):
    says(page, "Your turn")
    page.keyboard.press(key)
    expect(page.locator(".square").nth(int(key) - 1).locator(".mark")).to_be_visible()


def cells(rows):
    return rows.evaluate_all("rows => rows.map((row) => [...row.cells].map((c) => c.innerText))")


def test_friends_play_tictactoe_by_keyboard_and_have_a_rematch(visit, arena):
    arena.start("--grace-seconds", 0.1)
    host = visit("/tictactoe?invite", MARKUP)
    says(host, "Waiting for an opponent")
    friend = visit(host.get_by_label("Invitation link").input_value(), "bob", **PHONE)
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
    assert arena.api("/api/games")["games"] == []


def test_tictactoe_against_a_terminal_ends_in_a_draw_that_can_be_replayed(visit, arena):
    page = visit("/tictactoe", "ann")
    says(page, "Waiting for an opponent")
    terminal = arena.client("tictactoe", "client", "--name", "bob")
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


def test_a_whole_game_of_warfare_is_played_watched_and_replayed(visit, arena):
    hostile = MARKUP.replace(" ", "/")
    page = visit("/warfare", "ann")
    says(page, "Waiting for others")
    expect(page.get_by_role("log")).to_have_text("you have successfully logged in")
    victim = visit("/warfare", "ANN", **PHONE)
    expect(victim.get_by_text("That name is already taken.")).to_be_visible()
    victim.get_by_label("Your name").fill(hostile)
    press(victim, "Join the game")
    says(victim, "Fire at will")
    terminal = arena.client("warfare", "client")
    terminal.type("login bob\n")
    terminal.expect("logged in")
    spectator = visit("/watch")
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


def test_bots_are_added_to_warfare_until_their_seats_run_out(visit, arena):
    arena.start("--limit", "bot-seats=4")
    page = visit("/", "ann")
    follow(page, "Join with bots")
    expect(page.locator(".target")).to_have_count(3)
    expect(page.get_by_role("log")).to_contain_text("3 bots joined the game.")
    visit.expecting_failed_requests = True
    page.get_by_role("button", name="Add bots").dblclick()
    expect(page.get_by_role("log").get_by_text("All 4 bot seats are taken")).to_have_count(1)

    assert arena.process.stop() == 0
    arena.start()
    says(page, "That game is over")
    assert arena.api("/api/live")["games"] == []


def test_two_bots_are_started_and_watched_to_the_end(visit):
    page = visit("/watch", **PHONE)
    page.get_by_label("Game", exact=False).first.select_option("tictactoe")
    page.get_by_label("First bot").select_option("best")
    assert fits_the_screen(page)
    press(page, "Start and watch")
    says(page, "best (bot) vs best (bot)")
    expect(page.get_by_text("A draw")).to_be_visible()
    follow(page, "Replays")
    expect(page.get_by_role("link", name="best (bot) vs best (bot)")).to_be_visible()
    page.get_by_label("Player").fill("BEST ")
    press(page, "Find")
    page.wait_for_url("**player=BEST*")
    expect(page.get_by_role("link", name="best (bot) vs best (bot)")).to_be_visible()
    page.get_by_label("Player").fill("nobody")
    press(page, "Find")
    expect(page.get_by_text("No game matches")).to_be_visible()


def test_a_league_shows_its_ratings_intervals_and_cross_table(visit, processes, tmp_path):
    page = visit("/leagues")
    expect(page.get_by_text("No league has been played")).to_be_visible()
    league = tmp_path / "league.toml"
    league.write_text(
        f'title = "{MARKUP}"\ngame = "tictactoe"\ngames-per-pairing = 10\nseed = 1\n'
        '[bots]\nwise = "best"\nwild = "random"\n'
    )
    report = json.loads(processes.run("trio_arena", "league", league, "-j1", "--json").stdout)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_text("finished, 10 games")).to_be_visible()
    says(page, MARKUP)
    wise = report["standings"][0]
    rating = str(round(wise["rating"]))
    assert cells(page.locator(".standings tbody tr"))[0][:3] == ["1", "wise", rating]
    record = "\N{EN DASH}".join(str(wise[key]) for key in ("wins", "draws", "losses"))
    assert cells(page.locator(".cross tbody tr"))[0] == ["wise", "", record]
    upper, lower = (bar.bounding_box() for bar in page.locator(".interval i").all())
    assert upper["x"] > lower["x"]
    assert upper["width"] > 20
    page.set_viewport_size(PHONE["viewport"])
    assert fits_the_screen(page)
    wise["rating"] = 1804.5
    halfway = {"kind": "league", "title": "Halfway", "status": "finished", "report": report}
    page.route("**/api/leagues/*", lambda route: route.fulfill(json=halfway))
    expect(page.get_by_role("cell", name="1804", exact=True)).to_be_visible()


def test_a_tournament_is_followed_from_its_first_player_to_its_last_game(visit, arena):
    arena.start("--no-store", "--tournament-players", 2)
    page = visit("/leagues")
    arena.client("tournament", "bot", "--name", "ann")
    page.get_by_role("link", name="1 of 2 joined").click()
    expect(page.locator(".standings tbody .rank")).to_have_text(["\N{EN DASH}"])
    expect(page.get_by_text("not started")).to_be_visible()
    arena.client("tournament", "bot", "--name", "bob")
    expect(page.get_by_text("finished, 1 game")).to_be_visible()
    expect(page.locator(".cross tbody tr")).to_have_count(2)
    follow(page, "Replays")
    page.get_by_role("link", name="Tournament game").click()
    expect(page.locator(".scene")).to_contain_text("GAMEDONE: 1")


def test_the_home_page_says_when_the_server_is_away_and_recovers(visit, arena):
    page = visit("/", **PHONE)
    expect(page.get_by_text("No game is on")).to_be_visible()
    assert fits_the_screen(page)
    visit.expecting_failed_requests = True
    assert arena.process.stop() == 0
    expect(page.get_by_role("alert")).to_contain_text("The server is not answering.")
    arena.start()
    arena.client("tictactoe", "client", "--name", "bob")
    expect(page.get_by_role("link", name=re.compile("bob.*Join"))).to_be_visible()
    expect(page.get_by_text("The server is not answering.")).to_be_hidden()


def test_the_theme_follows_the_system_until_it_is_chosen(visit):
    page = visit("/", color_scheme="dark")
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
