// Every address serves the same shell. This picks the module that fills it.

import { fill } from "./dom.js";
import { notice } from "./parts/notice.js";
import { get, keepFresh, Refusal } from "./server.js";

const PAGES = [
  [/^\/$/, "home"],
  [/^\/battleships$/, "battleships"],
  [/^\/tictactoe$/, "tictactoe"],
  [/^\/warfare$/, "warfare"],
  [/^\/watch$/, "watch"],
  [/^\/games$/, "games"],
  [/^\/games\/([^/]+)$/, "game"],
  [/^\/leagues$/, "leagues"],
  [/^\/leagues\/([^/]+)$/, "league"],
];
const PULSE_MS = 4000;

const main = document.getElementById("main");
const path = location.pathname;

for (const entry of document.querySelectorAll(".masthead nav a")) {
  if (entry.pathname === path) entry.setAttribute("aria-current", "page");
}

try {
  const [pattern, name] = PAGES.find(([pattern]) => pattern.test(path)) ?? [];
  if (!name) throw new Refusal("There is no page at this address.", 404);
  const [page, site] = await Promise.all([import(`./pages/${name}.js`), get("/api/site")]);
  // Even a page that needs nothing more from the server says when it has gone.
  keepFresh("/api/site", () => {}, PULSE_MS);
  await page.show(main, {
    site,
    id: path.match(pattern)[1],
    query: new URLSearchParams(location.search),
  });
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  fill(main, notice(error.status === 404 ? "Nothing here" : "That did not work", error.message));
}
