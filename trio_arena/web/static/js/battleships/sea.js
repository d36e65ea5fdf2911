// One player's waters: the grid, the ships that may be seen, and the shots that have fallen.

import { fillFrom, h, setText, svg } from "../dom.js";
import { steerByArrows } from "../parts/arrows.js";
import { SIZE } from "./fleet.js";
import { drawShip } from "./hull.js";

const RESULTS = { miss: "miss", hit: "hit", sunk: "hit and sunk" };

export function cellName(rules, row, column) {
  const labels = [rules.rows[row], rules.columns[column]];
  return (rules.letter_is_row ? labels : labels.reverse()).join("");
}

export function describeShot(rules, { row, column, result }) {
  return `${cellName(rules, row, column)}, ${RESULTS[result]}`;
}

/** The labelled frame around `waters`. */
export function chart(rules, waters) {
  const labels = (side, texts) =>
    h(
      `div.${side}`,
      { "aria-hidden": "true" },
      texts.map((text) => h("span", text)),
    );
  return h("div.chart", labels("columns", rules.columns), labels("rows", rules.rows), waters);
}

export function legend(...more) {
  const item = (result, label) => h("li", h("span.cell", { "data-shot": result }), label);
  const last = h("li", h("span.cell.last"), "Last shot");
  return h(
    "ul.legend",
    item("miss", "Miss"),
    item("hit", "Hit"),
    item("sunk", "Sinking shot"),
    last,
    more,
  );
}

export class Sea {
  #rules;
  #cells;
  #title = h("h2");
  #pips = h("span.pips", { "aria-hidden": "true" });
  #afloat = h("span");
  #lastShot = h("p.last-shot");
  #ships = svg("svg.ships", { viewBox: "0 0 100 100", "aria-hidden": "true" });

  /** With `fire`, each cell is a button that calls it with a row and a column. */
  constructor(rules, fire = null) {
    this.#rules = rules;
    this.#cells = Array.from({ length: SIZE * SIZE }, (_, index) => {
      const onclick = () => fire(Math.floor(index / SIZE), index % SIZE);
      return fire ? h("button.cell", { type: "button", onclick }) : h("span.cell", { role: "img" });
    });
    if (fire) this.focus = steerByArrows(this.#cells, 44);
    this.element = h(
      "section.card.sea",
      h("header", this.#title, h("p.afloat", this.#pips, this.#afloat)),
      chart(rules, h("div.waters", this.#ships, this.#cells)),
      this.#lastShot,
    );
  }

  /** `ships` are lists of cells. `active` marks the waters where the next shot will fall. */
  show({ title, shots, ships = [], active = false }) {
    const rules = this.#rules;
    const shotAt = new Map(shots.map((shot) => [shot.row * SIZE + shot.column, shot]));
    const shipAt = new Set(ships.flat().map(([row, column]) => row * SIZE + column));
    this.#cells.forEach((cell, index) => {
      const shot = shotAt.get(index);
      const name = cellName(rules, Math.floor(index / SIZE), index % SIZE);
      const result = shot?.result ?? "";
      const label = shot ? describeShot(rules, shot) : name + (shipAt.has(index) ? ", ship" : "");
      // Setting an attribute costs the browser work even when it is unchanged.
      if (cell.ariaLabel !== label) cell.ariaLabel = label;
      if (cell.dataset.shot !== result) cell.dataset.shot = result;
      cell.classList.toggle("last", shot !== undefined && shot === shots.at(-1));
    });
    const isSunk = (ship) => ship.every(([row, column]) => shotAt.has(row * SIZE + column));
    fillFrom(this.#ships, [ships, ships.map(isSunk)], () =>
      ships.map((ship) => svg(isSunk(ship) ? "g.wreck" : "g", drawShip(ship))),
    );
    const afloat = rules.fleet.length - shots.filter((shot) => shot.result === "sunk").length;
    fillFrom(this.#pips, afloat, () =>
      rules.fleet.map((_, index) => h(index < afloat ? "i" : "i.gone")),
    );
    setText(this.#afloat, `${afloat} of ${rules.fleet.length} ships left`);
    setText(this.#title, title);
    setText(
      this.#lastShot,
      shots.length ? `Last shot: ${describeShot(rules, shots.at(-1))}` : "No shots yet",
    );
    this.element.ariaLabel = title;
    this.element.classList.toggle("active", active);
  }

  /** Shade each cell by its weight, and ring the heaviest. Null clears the shading. */
  shade(weights) {
    const flat = weights?.flat() ?? [];
    const most = Math.max(0, ...flat);
    this.element.classList.toggle("shaded", most > 0);
    this.#cells.forEach((cell, index) => {
      cell.style.setProperty("--heat", most ? (flat[index] / most).toFixed(3) : 0);
      cell.classList.toggle("hottest", most > 0 && flat[index] === most);
    });
  }
}
