// Lists of games, as the home page, the watch page and the archive show them.

import { fillFrom, h, link } from "../dom.js";
import { ago, count, lineUp, outcome, titleOf } from "../words.js";
import { emblem } from "./art.js";

/** One line of a list, all of which is a link. */
export function entry({ key, href, game, title, facts, action }) {
  const words = h("span.words", h("strong", title), h("small", facts.join(" · ")));
  return h(
    "li",
    h("a.entry", { href, "data-key": key }, emblem(game), words, h("span.go", action)),
  );
}

export function describeWaiting({ id, game, code, players }) {
  const href = code ? `/battleships?room=${code}` : "/tictactoe";
  const facts = [titleOf(game), code ? `room ${code}` : "waiting"];
  return { key: id, href, game, title: players[0], facts, action: "Join" };
}

export function describeLive(live) {
  const { id, game } = live;
  const facts = [titleOf(game), count(live.move_count, "move")];
  return { key: id, href: `/games/${id}`, game, title: lineUp(live), facts, action: "Watch" };
}

export function describeFinished(finished, { brief = false } = {}) {
  const { id, game } = finished;
  const facts = [outcome(finished), ...(brief ? [] : [titleOf(game)]), ago(finished.ended)];
  return { key: id, href: `/games/${id}`, game, title: lineUp(finished), facts, action: "Replay" };
}

/** A card with a heading and a list. `show` takes the entries' descriptions. */
export function listCard(title, whenEmpty, aside = null) {
  const body = h("div");
  const list = (entries) => (entries.length ? h("ul.entries", entries.map(entry)) : whenEmpty);
  return {
    element: h(
      "section.card.list",
      { "aria-label": title },
      h("header", h("h2", title), aside),
      body,
    ),
    show: (entries) => fillFrom(body, entries, list),
  };
}

/** The link to this page's next page, given the API's own link to it. */
export function nextPage(next, label) {
  return next && link(label, location.pathname + new URL(next, location.href).search);
}

export function pageHeading(title, text, aside = null) {
  return h("header.heading", h("div", h("h1", title), h("p", text)), aside);
}
