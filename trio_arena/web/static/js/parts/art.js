// Pictures of the games: a small emblem for lists, and the shapes that posters are made of.

import { artOf } from "../catalog.js";
import { h, svg } from "../dom.js";

export function icon(path) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: path }));
}

/** `game` is from the catalogue, or else anything with an `emblem` of its own. */
export function emblem(game) {
  const drawing = icon(game.emblem ?? artOf(game).EMBLEM);
  return h("span.emblem", { "data-family": game.family ?? "scenes" }, drawing);
}

export const path = (style, d) => svg(`path.${style}`, { d });
export const circle = (style, cx, cy, r) => svg(`circle.${style}`, { cx, cy, r });
export const cross = (style, x, y, r) =>
  path(style, `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`);

export function posterOf(...shapes) {
  const frame = {
    viewBox: "0 0 360 150",
    preserveAspectRatio: "xMidYMid slice",
    "aria-hidden": "true",
  };
  return svg("svg.poster", frame, shapes);
}
