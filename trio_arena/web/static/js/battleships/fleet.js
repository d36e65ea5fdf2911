// A fleet while it is being laid out. This only previews: the server judges each ship.
// A ship here is as the protocol has it: { x: row, y: column, length, direction }.

import { clamp } from "../parts/arrows.js";

export const SIZE = 10;

const STEPS = { up: [-1, 0], down: [1, 0], left: [0, -1], right: [0, 1] };

export function cellsOf({ x, y, length, direction }) {
  const [down, right] = STEPS[direction];
  return Array.from({ length }, (_, index) => [x + down * index, y + right * index]);
}

/** The ship with its first cell at (x, y), or as near to that as the edges allow. */
export function movedTo(ship, x, y) {
  const [height, width] = ship.direction === "down" ? [ship.length, 1] : [1, ship.length];
  return { ...ship, x: clamp(x, 0, SIZE - height), y: clamp(y, 0, SIZE - width) };
}

export function turned(ship) {
  return movedTo(
    { ...ship, direction: ship.direction === "down" ? "right" : "down" },
    ship.x,
    ship.y,
  );
}

/** Whether `ship` overlaps another of `fleet`, or touches one where the rules forbid that. */
export function clashes(rules, ship, fleet) {
  const reach = rules.may_touch ? 0 : 1;
  const taken = fleet.filter((other) => other !== ship).flatMap(cellsOf);
  return cellsOf(ship).some(([x, y]) =>
    taken.some(([row, column]) => Math.abs(row - x) <= reach && Math.abs(column - y) <= reach),
  );
}

/** A random fleet that starts with the ships already `placed`. */
export function shuffled(rules, placed = []) {
  const lengths = rules.fleet;
  const any = (number) => Math.floor(Math.random() * number);
  const fleet = [...placed];
  while (fleet.length < lengths.length) {
    const ship = { length: lengths[fleet.length], direction: any(2) ? "down" : "right" };
    const [x, y] = [any(SIZE), any(SIZE)];
    const tried = movedTo(ship, x, y);
    if (tried.x === x && tried.y === y && !clashes(rules, tried, fleet)) fleet.push(tried);
  }
  return fleet;
}
