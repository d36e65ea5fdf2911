// Pictures of the games: a small emblem for lists, and a poster for the home page.

import { hull } from "../battleships/hull.js";
import { h, svg } from "../dom.js";

const EMBLEMS = {
  battleships: "M3 14h18l-3 5H6zM8 14v-4h7v4M11 10V5M15 11l4-2",
  tictactoe: "M4 4l7 7M11 4l-7 7M16.5 12.5a4 4 0 1 0 0 8a4 4 0 0 0 0-8",
  warfare: "M12 5a7 7 0 1 0 0 14a7 7 0 0 0 0-14M12 2v6M12 16v6M2 12h6M16 12h6",
  other: "M8 4h8v6a4 4 0 0 1-8 0zM8 6H4a4 4 0 0 0 4 5M16 6h4a4 4 0 0 1-4 5M12 14v6M8 20h8",
};

/** Which of our own games this is, whatever its rule set, or "other". */
export function familyOf(game) {
  if (/^battleships-(rooms|classic|p2p)$/.test(game)) return "battleships";
  return ["tictactoe", "warfare"].includes(game) ? game : "other";
}

export function icon(path) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: path }));
}

export function emblem(game) {
  return h("span.emblem", { "data-family": familyOf(game) }, icon(EMBLEMS[familyOf(game)]));
}

const path = (style, d) => svg(`path.${style}`, { d });
const circle = (style, cx, cy, r) => svg(`circle.${style}`, { cx, cy, r });
const cross = (style, x, y, r) =>
  path(style, `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`);
const ship = (length, transform) => svg("g", { transform: `${transform} scale(3)` }, hull(length));
const hit = (x, y) => [circle("hot", x, y, 10), cross("on-hot", x, y, 4)];
const steps = (number) => Array.from({ length: number }, (_, index) => index * 30);

const POSTERS = {
  battleships: () => [
    path(
      "rule",
      steps(13)
        .map((at) => `M${at} -60v270M-60 ${at}h480`)
        .join(""),
    ),
    ship(5, "translate(60 30)"),
    ship(3, "translate(150 90)"),
    ship(3, "translate(300 30) rotate(90)"),
    hit(105, 45),
    hit(135, 45),
    hit(285, 75),
    [
      [45, 105],
      [105, 105],
      [225, 15],
      [315, 135],
      [195, 75],
    ].map(([x, y]) => circle("ring", x, y, 4)),
  ],
  tictactoe: () => [
    path("bars", "M160 17v116M200 17v116M122 55h116M122 95h116"),
    [
      [140, 35],
      [180, 75],
      [220, 115],
    ].map(([x, y]) => cross("cross", x, y, 9)),
    [
      [220, 35],
      [140, 75],
    ].map(([x, y]) => circle("nought", x, y, 10)),
  ],
  warfare: () => [
    [62, 100, 140, 180].map((r) => circle("rule", 180, 75, r)),
    [
      [82, 50],
      [268, 112],
      [304, 42],
    ].map(([x, y]) => circle("foe", x, y, 11)),
    [
      [112, 118],
      [238, 32],
      [44, 104],
    ].map(([x, y]) => cross("fallen", x, y, 6)),
    circle("hot", 180, 75, 13),
    circle("sight", 180, 75, 32),
    path("sight", "M180 31v22M180 97v22M136 75h22M202 75h22"),
  ],
};

export function poster(game) {
  const frame = {
    viewBox: "0 0 360 150",
    preserveAspectRatio: "xMidYMid slice",
    "aria-hidden": "true",
  };
  return svg("svg.poster", frame, POSTERS[familyOf(game)]());
}
