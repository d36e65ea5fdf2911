import { svg } from "../dom.js";
import { circle, cross, path, posterOf } from "../parts/art.js";
import { hull } from "./hull.js";

export const EMBLEM = "M3 14h18l-3 5H6zM8 14v-4h7v4M11 10V5M15 11l4-2";

const MISSES = [
  [45, 105],
  [105, 105],
  [225, 15],
  [315, 135],
  [195, 75],
];

const ship = (length, transform) => svg("g", { transform: `${transform} scale(3)` }, hull(length));
const hit = (x, y) => [circle("hot", x, y, 10), cross("on-hot", x, y, 4)];
const rule = (_, index) => `M${index * 30} -60v270M-60 ${index * 30}h480`;

export const poster = () =>
  posterOf(
    path("rule", Array.from({ length: 13 }, rule).join("")),
    ship(5, "translate(60 30)"),
    ship(3, "translate(150 90)"),
    ship(3, "translate(300 30) rotate(90)"),
    hit(105, 45),
    hit(135, 45),
    hit(285, 75),
    MISSES.map(([x, y]) => circle("ring", x, y, 4)),
  );
