// The controls of a replay. The address keeps the position, so a link can point at one move.

import { fill, h, setText } from "../dom.js";
import { clamp } from "../parts/arrows.js";
import { icon } from "../parts/art.js";
import { addressWith } from "../seats.js";

const STEP_MS = 650;
// Browsers limit how often a page may change its address.
const ADDRESS_MS = 200;
const ICONS = {
  back: "M15 5l-7 7l7 7",
  forward: "M9 5l7 7l-7 7",
  play: "M8 5l11 7l-11 7z",
  pause: "M8 5v14M16 5v14",
};

export class Slider {
  #range;
  #moved;
  #parameters;
  #playing = null;
  #addressTimer;
  #caption = h("p.caption");
  #toggle = h("button.button.primary.round", {
    type: "button",
    onclick: () => this.#play(!this.#playing),
  });

  /**
   * `moved` shows the game after a number of steps, and returns the words for that.
   * `parameters` gives what else the address is to keep.
   */
  constructor(steps, moved, parameters) {
    this.#moved = moved;
    this.#parameters = parameters;
    const oninput = () => this.stepTo(this.step);
    this.#range = h("input", { type: "range", min: 0, max: steps, "aria-label": "Move", oninput });
    const stepper = (name, label, by) => {
      const onclick = () => this.stepTo(this.step + by);
      return h(
        "button.button.round",
        { type: "button", "aria-label": label, "data-repeats": true, onclick },
        icon(ICONS[name]),
      );
    };
    const buttons = h(
      "div.row",
      stepper("back", "Previous move", -1),
      this.#toggle,
      stepper("forward", "Next move", 1),
    );
    this.element = h("section.card.slider", buttons, h("div", this.#range, this.#caption));
    this.#play(false);
  }

  get step() {
    return this.#range.valueAsNumber;
  }

  /** Like `goTo`, but it stops playing. */
  stepTo(step) {
    this.#play(false);
    this.goTo(step);
  }

  goTo(wanted) {
    const step = clamp(Math.trunc(wanted) || 0, 0, Number(this.#range.max));
    const words = this.#moved(step);
    this.#range.value = step;
    this.#range.ariaValueText = words;
    setText(this.#caption, words);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", this.address), ADDRESS_MS);
  }

  get address() {
    const move = this.#atEnd ? null : this.step;
    return location.origin + addressWith({ move, ...this.#parameters() });
  }

  get #atEnd() {
    return this.#range.value === this.#range.max;
  }

  #play(on) {
    clearInterval(this.#playing);
    if (on && this.#atEnd) this.goTo(0);
    const step = () => {
      this.goTo(this.step + 1);
      if (this.#atEnd) this.#play(false);
    };
    this.#playing = on ? setInterval(step, STEP_MS) : null;
    this.#toggle.ariaLabel = on ? "Pause" : "Play";
    fill(this.#toggle, icon(on ? ICONS.pause : ICONS.play));
  }
}
