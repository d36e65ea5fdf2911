// What stands in for a page, or for a list, that has nothing to show.

import { h, link } from "../dom.js";
import { Refusal } from "../server.js";

export function notice(title, text) {
  return h(
    "section.card.dialog",
    h("h1", title),
    h("p", text),
    link("Back to the games", "/", ".primary"),
  );
}

export function empty(title, ...text) {
  return h("div.empty", h("strong", title), h("p", text));
}

export function requireServer(site, name) {
  if (!site.servers.includes(name)) throw new Refusal("This server does not host that game.", 404);
}
