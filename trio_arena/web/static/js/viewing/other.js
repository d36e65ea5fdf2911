// A game that the pages cannot draw, such as a developer's own: its data is shown as text.

import { h, setText } from "../dom.js";

function asText(value) {
  if (typeof value !== "object" || value === null) return String(value);
  const line = ([key, field]) =>
    `${key}: ${typeof field === "string" ? field : JSON.stringify(field)}`;
  return Object.entries(value).map(line).join("\n");
}

export class Scene {
  #text = h("pre", { tabindex: 0 });
  #game;
  element = h("section.card.padded", this.#text);
  narrow = true;

  constructor(game) {
    this.#game = game;
  }

  showLive({ view }) {
    setText(this.#text, asText(view ?? "This game shows spectators nothing until it has ended."));
  }

  describe() {
    return "moved";
  }

  showPosition(position) {
    setText(
      this.#text,
      asText(position ? this.#game.moves[position - 1].action : "No move has been made."),
    );
  }
}
