// Playing a member's bot, on the page that any hosted game has.

import { gameOf } from "../catalog.js";
import { contestPage } from "../contests/addresses.js";
import { h } from "../dom.js";
import { get } from "../server.js";

export async function show(main, { site, id, query }) {
  const contest = await get(`/api/contests/${id}`);
  if (!query.get("bot") && !query.has("room")) return location.replace(contestPage(contest));
  const known = gameOf({ game: contest.game });
  const game = {
    blurb: "",
    ...known,
    title: contest.game_title,
    contest: contest.id,
    hosted: true,
    socket: site.hosted_socket,
  };
  // A family's own page speaks the hosted protocol only if /api/site has a key for that family.
  const page = await import(`../${known.family in site ? known.family : "scenes"}/play.js`);
  await page.show(main, { site, game, query });
  main.prepend(h("a.inline.back", { href: contestPage(contest) }, contest.title));
}
