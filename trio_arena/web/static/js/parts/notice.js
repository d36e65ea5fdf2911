// What stands in for a page, or for a list, that has nothing to show.

import { h, link } from "../dom.js";

export function notice(title, text, actions = link("Back to the games", "/", ".primary")) {
  return h("section.card.dialog", h("h1", title), h("p", text), actions);
}

export function empty(title, ...text) {
  return h("div.empty", h("strong", title), h("p", text));
}
