// The one renderer of scenes, for playing, watching and replaying any game.

import { fillFrom, h } from "../dom.js";
import { isShortcut } from "../parts/arrows.js";
import { GridView } from "./grid.js";
import { drawThing } from "./things.js";

const isTyping = ({ target }) => target.matches("input, select, textarea");

export class SceneView {
  element = h("div.scene", { tabindex: -1 });
  /** One for each part of the scene: a `GridView`, or { element } for a row or a text. */
  #parts = [];
  #grids = [];
  #keys = new Map();
  #playable = null;
  #act;
  #live = false;

  /** With `act`, it can be played, and calls that with the action that is chosen. */
  constructor(act = null) {
    this.#act = act;
    if (act) document.addEventListener("keydown", (event) => this.#press(event), { capture: true });
  }

  /** While `due`, the actions in `legal` can be chosen, or all of the scene's if it is empty. */
  show(scene, { due = false, legal = [], over = false } = {}) {
    this.#live = !over;
    const allowed = new Set(legal.map((action) => JSON.stringify(action)));
    const pressFor = (action) => {
      const open = due && action != null && (!allowed.size || allowed.has(JSON.stringify(action)));
      return open ? () => this.#act(action) : null;
    };
    // A key that has meant something stays ours between turns, or an arrow would scroll the page.
    for (const key of this.#keys.keys()) this.#keys.set(key, null);
    this.#playable = null;
    const [grids, others] = [[...this.#grids], this.#parts.filter((part) => !part.show)];
    const parts = scene.map((part) => {
      if (part.type !== "grid") return this.#showThings(others.shift(), part, pressFor);
      const grid = grids.shift() ?? new GridView();
      if (grid.show(part, pressFor)) this.#playable ??= grid;
      return grid;
    });
    this.#grids = parts.filter((part) => part.show);
    for (const part of this.#parts) if (!parts.includes(part)) part.element.remove();
    // Only what is out of place is moved, since moving an element takes the focus from it.
    parts.forEach(({ element }, at) => {
      const there = this.element.children[at] ?? null;
      if (there !== element) this.element.insertBefore(element, there);
    });
    this.#parts = parts;
  }

  /** Put the keyboard on something that can be played, unless it is in the scene already. */
  focus() {
    if (this.element.contains(document.activeElement.parentElement)) return;
    if (this.#playable && !this.#keys.has("arrowup") && !this.#keys.has("arrowleft"))
      this.#playable.focus();
    // Not on a button: an Enter that was meant for the last move would press it.
    else this.element.focus({ preventScroll: true });
  }

  #showThings(view = { element: h("div.things") }, part, pressFor) {
    const things = (part.type === "row" ? part.items : [part]).filter(
      (thing) => this.#act || thing.type !== "button",
    );
    const presses = things.map((thing) => pressFor(thing.action));
    things.forEach(({ key }, at) => key && this.#keys.set(key.toLowerCase(), presses[at]));
    view.element.hidden = things.length === 0;
    fillFrom(view.element, [part, presses.map(Boolean)], () => [
      part.title ? h("h2", part.title) : null,
      h(
        "div.items",
        things.map((thing, at) => drawThing(thing, presses[at])),
      ),
    ]);
    return view;
  }

  #press(event) {
    const key = event.key?.toLowerCase();
    if (!this.#keys.has(key) || isTyping(event) || !this.element.isConnected) return;
    if (!this.#live || isShortcut(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) this.#keys.get(key)?.();
  }
}
