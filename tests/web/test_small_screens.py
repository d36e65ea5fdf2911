from tests.web.visitors import PHONE, says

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


def test_a_phone_shows_levels_headlines_and_names_whole(visit, arena):
    arena.start("--no-store")
    page = visit("/", "LuckyMarlin", **PHONE)
    assert not spills(page.locator(".segments"))
    page.goto(f"{arena.url}/battleships?bot=random")
    says(page, "Lay out your fleet")
    assert not spills(page.locator("h1"))
    page.goto(f"{arena.url}/tictactoe?bot=random")
    says(page, "Your turn")  # the bot has moved by then, if it is first
    assert page.evaluate(LINES_OF_NAME, "LuckyMarlin") == 1
