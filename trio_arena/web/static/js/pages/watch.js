import { fill, fillFrom, h, setText, setTitle } from "../dom.js";
import { describeLive, listCard, nextPage, pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { keepFresh, post } from "../server.js";
import { capitalised, titleOf } from "../words.js";

function duelForm(bots) {
  const options = (values, label) => values.map((value) => h("option", { value }, label(value)));
  const game = h(
    "select",
    { name: "game", onchange: offerBots },
    options(Object.keys(bots), titleOf),
  );
  const [first, second] = ["first", "second"].map((name) => h("select", { name }));
  const problem = h("p.problem", { role: "alert" });

  function offerBots() {
    const names = bots[game.value];
    for (const [select, chosen] of [
      [first, names.at(-2)],
      [second, names.at(-1)],
    ]) {
      fill(select, options(names, capitalised));
      select.value = chosen;
    }
  }

  async function onsubmit(event) {
    event.preventDefault();
    try {
      const { id } = await post(
        `/actions/bot-game?${new URLSearchParams(new FormData(event.target))}`,
      );
      location.assign(`/games/${id}`);
    } catch (error) {
      setText(problem, error.message);
    }
  }

  game.value = "battleships-rooms";
  offerBots();
  const field = (label, select) => h("label.field", h("span", label), select);
  return h(
    "form.card.padded.stack",
    { onsubmit },
    h("h2", "Start two bots"),
    field("Game", game),
    h("div.pair", field("First bot", first), field("Second bot", second)),
    h("button.button.primary", "Start and watch"),
    problem,
  );
}

export function show(main, { site, query }) {
  setTitle("Watch");
  const live = listCard(
    "Live games",
    empty("No game is on", "Public games appear here as they start."),
  );
  const more = h("div.row.centred");
  fill(
    main,
    pageHeading("Watch", "Follow any public game as it is played, or set two bots on each other."),
    h("div.beside", duelForm(site.bots), h("div.stack", live.element, more)),
  );
  query.set("status", "live");
  return keepFresh(`/api/live?${query}`, ({ games, next }) => {
    live.show(games.map(describeLive));
    fillFrom(more, next, () => nextPage(next, "More games"));
  });
}
