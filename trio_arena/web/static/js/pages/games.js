import { fill, fillFrom, h, setTitle } from "../dom.js";
import { describeFinished, listCard, nextPage, pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { keepFresh } from "../server.js";
import { titleOf } from "../words.js";

function filters(games, query) {
  const option = (value) =>
    h("option", { value, selected: value === query.get("game") }, titleOf(value));
  return h(
    "form.row.filters",
    { role: "search" },
    h(
      "select",
      { name: "game", "aria-label": "Game" },
      h("option", { value: "" }, "Every game"),
      games.map(option),
    ),
    h("input", {
      name: "player",
      value: query.get("player"),
      placeholder: "Player",
      "aria-label": "Player",
    }),
    h("button.button", "Find"),
  );
}

export function show(main, { site, query }) {
  setTitle("Replays");
  const filtered = query.get("game") || query.get("player");
  const whenEmpty = filtered
    ? empty("No game matches", "A player’s name must be typed exactly.")
    : empty("No replays yet", "Finished games appear here.");
  const list = listCard("Finished games", whenEmpty);
  const more = h("div.row.centred");
  const about = site.stored
    ? "Step through any finished public game, move by move."
    : "This server stores nothing, so it has only the latest games.";
  const games = [...Object.keys(site.bots), "warfare"];
  fill(main, pageHeading("Replays", about, filters(games, query)), list.element, more);
  return keepFresh(
    `/api/games?${query}`,
    ({ games, next }) => {
      list.show(games.map((game) => describeFinished(game)));
      fillFrom(more, next, () => nextPage(next, "Older games"));
    },
    5000,
  );
}
