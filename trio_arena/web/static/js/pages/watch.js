import { field, fill, h, oneAtATime, select, setText, setTitle } from "../dom.js";
import { describeLive, listCard, pageHeading, pager } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { keepFresh, post } from "../server.js";
import { botLabel } from "../words.js";

function duelForm(games) {
  const titles = games.map(({ name, title }) => [name, title]);
  const game = select({ name: "game", onchange: offerBots }, titles);
  const bots = h("div.pair");
  const problem = h("p.problem", { role: "alert" });

  function offerBots() {
    const { bots: names, seats } = games.find(({ name }) => name === game.value);
    const choices = names.map((name) => [name, botLabel(name)]);
    fill(
      bots,
      field("First bot", select({ name: "first" }, choices, names.at(-2))),
      field(
        seats > 2 ? "Other bots" : "Second bot",
        select({ name: "second" }, choices, names.at(-1)),
      ),
    );
  }

  async function start({ target }) {
    try {
      const { id } = await post(`/actions/bot-game?${new URLSearchParams(new FormData(target))}`);
      target.inert = true; // the next page takes a moment to come
      location.assign(`/games/${id}`);
    } catch (error) {
      setText(problem, error.message);
    }
  }

  offerBots();
  return h(
    "form.card.padded.stack",
    { onsubmit: oneAtATime(start) },
    h("h2", "Start two bots"),
    field("Game", game),
    bots,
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
  const pages = pager("Newer games", "More games");
  const form = duelForm(site.games.filter(({ bots }) => bots.length));
  fill(
    main,
    pageHeading("Watch", "Follow any public game as it is played, or set two bots on each other."),
    h("div.beside", form, h("div.stack", live.element, pages.element)),
  );
  query.set("status", "live");
  return keepFresh(`/api/live?${query}`, (page) => {
    live.show(page.games.map(describeLive));
    pages.show(page);
  });
}
