// The one renderer of scenes, for playing, watching and replaying any game.

import { fillFrom, h } from "../dom.js";
import { isShortcut } from "../parts/arrows.js";
import { GridView } from "./grid.js";
import { describesSeat } from "./players.js";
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
  #refuse;
  #live = false;

  /**
   * With `act`, it can be played, and calls that with the action that is chosen. `refuse` is called
   * for a press on a "square" or a "button" that cannot be played.
   */
  constructor(act = null, refuse = () => {}) {
    [this.#act, this.#refuse] = [act, refuse];
    if (act) document.addEventListener("keydown", (event) => this.#press(event), { capture: true });
  }

  /**
   * While `due`, the actions in `legal` can be chosen, or all of the scene's if it is empty.
   * `names` are by seat, and `chosen` is an action that has yet to take effect.
   */
  show(scene, { due = false, legal = [], over = false, names = [], chosen = null } = {}) {
    this.#live = !over;
    const allowed = new Set(legal.map((action) => JSON.stringify(action)));
    const pressFor = (action) => {
      const open = due && action != null && (!allowed.size || allowed.has(JSON.stringify(action)));
      return open ? () => this.#act(action) : null;
    };
    const isChosen = (action) =>
      chosen != null && JSON.stringify(action) === JSON.stringify(chosen);
    const given = { pressFor, isChosen, names, over };
    // A key that has meant something stays ours between turns, or an arrow would scroll the page.
    for (const key of this.#keys.keys()) this.#keys.set(key, null);
    this.#playable = null;
    const [grids, others] = [[...this.#grids], this.#parts.filter((part) => !part.show)];
    const parts = scene.map((part) => {
      if (part.type !== "grid") return this.#showThings(others.shift(), part, given);
      const grid = grids.shift() ?? new GridView(() => this.#refuse("square"));
      if (grid.show(part, given)) this.#playable ??= grid;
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

  #showThings(view = { element: h("div.things") }, part, { pressFor, isChosen, names }) {
    const things = (part.type === "row" ? part.items : [part]).filter(
      (thing) => !describesSeat(thing) && (this.#act || thing.type !== "button"),
    );
    const presses = (view.presses = things.map((thing) => pressFor(thing.action)));
    things.forEach(({ key }, at) => key && this.#keys.set(key.toLowerCase(), presses[at]));
    const title = [names[part.seat], part.title].filter(Boolean).join(" ");
    const pressable = things.map(({ type }, at) => type === "button" || Boolean(presses[at]));
    const press = (at) => () => (view.presses[at] ? view.presses[at]() : this.#refuse("button"));
    view.element.hidden = things.length === 0;
    // Buttons outlast a change in what they offer, or a tap that began before it would be lost.
    const looks = things.map(({ action, ...look }) => look);
    fillFrom(view.element, [title, looks, pressable], () => [
      title ? h("h2", title) : null,
      h(
        "div.items",
        things.map((thing, at) => drawThing(thing, pressable[at] && press(at))),
      ),
    ]);
    [...view.element.lastChild.children].forEach((element, at) => {
      // Not `disabled`, which would throw the keyboard's focus away at every move.
      if (element.type === "button") element.ariaDisabled = String(!presses[at]);
      element.toggleAttribute("data-chosen", isChosen(things[at].action));
    });
    return view;
  }

  #press(event) {
    const key = event.key?.toLowerCase();
    if (!this.#keys.has(key) || isTyping(event) || !this.element.isConnected) return;
    if (!this.#live || isShortcut(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) (this.#keys.get(key) ?? (() => this.#refuse("button")))();
  }
}
