// The bar above a game: what is happening, the clock, and what can be done next.

import { fillFrom, h, setText, setTitle } from "../dom.js";
import { emblem } from "./art.js";

const HURRY_SECONDS = 20;

/** When a turn with `seconds` left ends, or null if no clock runs. */
export const deadlineIn = (seconds) =>
  seconds == null ? null : performance.now() + seconds * 1000;

export class StatusBar {
  #game;
  #news;
  #deadline = null;
  #headline = h("h1");
  #detail = h("p");
  #clock = h("span.clock", {
    role: "timer",
    "aria-label": "Time left for this turn",
    hidden: true,
  });
  #actions = h("div.row");
  #note = h("strong");
  #tally = h("span.tally");

  constructor(game) {
    this.#game = game;
    const words = h("div.words", { role: "status" }, this.#headline, this.#detail);
    const series = h("div.series", h("span", { "aria-live": "polite" }, this.#note), this.#tally);
    const bar = h("div.bar", emblem(game), words, this.#clock, this.#actions);
    this.element = h("header.card.status", bar, series);
    setInterval(() => this.#tick(), 250);
    document.addEventListener("visibilitychange", () => {
      if (this.#news?.whileHidden && this.element.isConnected) this.show(this.#news);
    });
  }

  /** The fields of `news.whileHidden` replace the others while the page is out of view. */
  show(news) {
    this.#news = news;
    this.#draw({ ...news, ...(document.hidden && news.whileHidden) });
  }

  /** `tone` is "turn", "waiting", "won", "lost" or "plain". `note` and `tally` go below. */
  #draw({ headline, detail = "", tone = "plain", deadline = null, actions = [], note, tally }) {
    this.element.toggleAttribute("data-over", note !== undefined);
    setText(this.#note, note ?? "");
    setText(this.#tally, tally ?? "");
    setText(this.#headline, headline);
    setText(this.#detail, detail);
    setTitle(`${headline} · ${this.#game.title}`);
    this.element.dataset.tone = tone;
    this.#deadline = deadline;
    this.#tick();
    const offered = actions.filter(Boolean);
    fillFrom(
      this.#actions,
      offered.map((action) => action.dataset.key),
      () => offered,
    );
  }

  /** Not on the first action: a player's Enter, meant for one more move, would press it. */
  focus() {
    this.#headline.tabIndex = -1;
    this.#headline.focus();
  }

  #tick() {
    this.#clock.hidden = this.#deadline === null;
    if (this.#deadline === null) return;
    const left = Math.max(0, Math.ceil((this.#deadline - performance.now()) / 1000));
    setText(this.#clock, `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
    this.#clock.classList.toggle("hurry", left <= HURRY_SECONDS);
  }
}
