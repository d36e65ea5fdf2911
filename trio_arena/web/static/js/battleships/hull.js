// Ships seen from above, in a drawing where a cell is 10 units wide.

import { svg } from "../dom.js";

// Square, so that nobody takes one for the ring of a miss.
function turret([x, y]) {
  return svg("rect.turret", { x: x - 1.7, y: y - 1.7, width: 3.4, height: 3.4, rx: 0.9 });
}

/** A straight ship from the origin, bow to the right. */
export function hull(length) {
  const bow = length * 10 - 0.6;
  const taper = Math.min(8, length * 5);
  const outline = `M4 1.3H${bow - taper}Q${bow - 2.5} 1.5 ${bow} 5Q${bow - 2.5} 8.5 ${bow - taper} 8.7H4Q1 8.7 1 5T4 1.3z`;
  const turrets = Array.from({ length }, (_, cell) => turret([cell * 10 + 5, 5]));
  const deck = length > 1 && svg("path.deck", { d: `M5 5H${length * 10 - 5}` });
  return [svg("path.hull", { d: outline }), deck, turrets];
}

/** Any ship in its place on the board. It is a list of [row, column], and may bend. */
export function drawShip(cells) {
  const [top, left] = [0, 1].map((axis) => Math.min(...cells.map((cell) => cell[axis])));
  if (cells.every(([row]) => row === top)) {
    return svg("g", { transform: `translate(${left * 10} ${top * 10})` }, hull(cells.length));
  }
  if (cells.every(([, column]) => column === left)) {
    return svg(
      "g",
      { transform: `translate(${left * 10 + 10} ${top * 10}) rotate(90)` },
      hull(cells.length),
    );
  }
  const centre = ([row, column]) => [column * 10 + 5, row * 10 + 5];
  const joined = (a, b) => Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) === 1;
  const links = cells.flatMap((a) =>
    cells.filter((b) => joined(a, b)).map((b) => `M${centre(a)}L${centre(b)}`),
  );
  return svg("g", svg("path.bent", { d: links.join("") }), cells.map(centre).map(turret));
}
