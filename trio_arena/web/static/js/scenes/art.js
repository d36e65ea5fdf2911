// The picture of a game that has no art of its own is its scene, a few moves in.

import { h } from "../dom.js";
import { icon } from "../parts/art.js";
import { get } from "../server.js";
import { SceneView } from "./scene.js";

export const EMBLEM =
  "M7 4h10a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3M8.5 8.5h.2M15.5 8.5h.2M12 12h.2M8.5 15.5h.2M15.5 15.5h.2";

let previews;

export function poster(game) {
  const element = h("div.poster", { "aria-hidden": "true" });
  (previews ??= get("/api/previews").catch(() => ({}))).then((scenes) => {
    const scene = scenes[game.name] ?? [];
    const grid = scene.find((part) => part.type === "grid");
    const things = scene.flatMap((part) => part.items ?? []);
    const items = things.filter(({ type }) => ["card", "die"].includes(type)).slice(0, 5);
    const view = new SceneView();
    view.show([grid ? { type: "grid", rows: grid.rows, fill: grid.fill } : { type: "row", items }]);
    element.dataset.shows = grid ? "grid" : items.length ? "things" : "nothing";
    element.append(grid || items.length ? view.element : icon(EMBLEM));
  });
  return element;
}
