// A scene's board. Its squares are changed in place, so that the focus stays and pieces can turn.

import { fill, h } from "../dom.js";
import { steerByArrows } from "../parts/arrows.js";

const DENSE_FROM = 12;

function setData(element, name, value) {
  if (!value) delete element.dataset[name];
  else if (element.dataset[name] !== String(value)) element.dataset[name] = value;
}

export class GridView {
  element = h("div.board");
  #shape = null;
  #cells = [];
  #drawn = [];
  /** For each square, its action as JSON and what a click does, if anything. */
  #offers = [];
  #steered = false;
  #aimed = -1;
  #refuse;

  /** `refuse` is called for a press on a square that cannot be played. */
  constructor(refuse) {
    this.#refuse = refuse;
  }

  /** Returns whether a square can be pressed. `pressFor` gives an action's handler, or null. */
  show(grid, { pressFor, isChosen, over }) {
    const width = Math.max(1, ...grid.rows.map((row) => row.length));
    const squares = grid.rows.flatMap((row) => Array.from({ length: width }, (_, at) => row[at]));
    this.#offers = squares.map((square) => {
      const press = pressFor(square?.action);
      return press && { press, key: JSON.stringify(square.action) };
    });
    const offered = this.#offers.filter(Boolean);
    this.#steered ||= offered.length > 0;
    const { rows, ...frame } = grid;
    const shape = JSON.stringify([frame, rows.length, width, this.#steered]);
    if (shape !== this.#shape) this.#build(grid, width);
    this.#shape = shape;
    const shared = Map.groupBy(offered, ({ key }) => key);
    squares.forEach((square, index) => {
      const [row, column] = [Math.floor(index / width), index % width];
      const labels = [grid.column_labels?.[column], grid.row_labels?.[row]];
      const place = labels.every(Boolean)
        ? labels.join("")
        : `Row ${row + 1}, column ${column + 1}`;
      const offer = this.#offers[index];
      // A dot that marks a move would outlast a game that was resigned.
      const stale = over && square?.piece === "dot" && square.action != null;
      const look = stale ? { ...square, piece: undefined } : square;
      this.#draw(index, look, place, offer && (shared.get(offer.key)[1] ? "shared" : "alone"));
      setData(this.#cells[index], "repeats", offer?.key);
      setData(this.#cells[index], "chosen", isChosen(square?.action));
    });
    this.#aim(this.#aimed);
    return offered.length > 0;
  }

  focus() {
    this.#cells[this.#offers.findIndex(Boolean)].focus({ preventScroll: true });
  }

  #build(grid, width) {
    const height = grid.rows.length;
    this.#drawn = [];
    this.#cells = Array.from({ length: width * height }, (_, index) => {
      if (!this.#steered) return h("span.tile", { onclick: this.#refuse });
      const aim = () => this.#aim(index);
      const onclick = () => (this.#offers[index]?.press ?? this.#refuse)();
      return h("button.tile", { type: "button", onclick, onpointerenter: aim, onfocus: aim });
    });
    if (this.#steered) steerByArrows(this.#cells, 0, width);
    const labels = (side, texts) =>
      texts?.length > 0 &&
      h(
        `div.${side}`,
        { "aria-hidden": "true" },
        texts.map((text) => h("span", text)),
      );
    const properties = {
      role: "group",
      "aria-label": grid.title || "Board",
      "data-fill": grid.fill,
      "data-dense": Math.max(width, height) >= DENSE_FROM,
      onpointerleave: () => this.#aim(-1),
    };
    this.element.style.setProperty("--columns", width);
    this.element.style.setProperty("--rows", height);
    fill(
      this.element,
      grid.title ? h("h2", grid.title) : null,
      labels("columns", grid.column_labels),
      labels("rows", grid.row_labels),
      h("div.tiles", properties, this.#cells),
    );
  }

  /** Light up every square that means the same as this one, such as a whole column. */
  #aim(index) {
    this.#aimed = index;
    const key = this.#offers[index]?.key;
    this.#cells.forEach((cell, at) => setData(cell, "aimed", key && this.#offers[at]?.key === key));
  }

  #draw(index, square, place, offer) {
    const { piece, colour, text = "", fill: ground, highlight } = square ?? {};
    const look = JSON.stringify([piece, colour, text, ground, highlight, offer, !square]);
    if (this.#drawn[index] === look) return;
    this.#drawn[index] = look;
    const cell = this.#cells[index];
    setData(cell, "fill", ground);
    setData(cell, "highlight", highlight);
    setData(cell, "offer", offer);
    setData(cell, "missing", !square);
    const old = cell.firstChild;
    const same = old?.dataset.piece === (piece ?? "none") && old.dataset.colour === colour;
    if (!piece && !text) fill(cell);
    else if (!same || old.textContent !== text) {
      const properties = { "data-piece": piece ?? "none", "data-colour": colour };
      fill(
        cell,
        h(old?.dataset.piece === piece ? "span.token.turned" : "span.token", properties, text),
      );
    }
    const named = piece === "hole" ? [] : [piece && colour, piece];
    const holds = [...named, text].filter(Boolean).join(" ");
    const told = this.#steered || holds;
    if (!this.#steered) cell.role = told ? "img" : null;
    else cell.ariaDisabled = String(!offer);
    cell.ariaLabel = told ? `${place}: ${holds || "empty"}` : null;
  }
}
