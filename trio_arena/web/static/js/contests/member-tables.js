// The tables of a member's page: their versions, and their results against each opponent.

import { h, inlineLink, table } from "../dom.js";
import { RESULTS } from "../leagues/tables.js";
import { count, dateOf } from "../words.js";
import { gamesPage, memberPage, versionPage } from "./addresses.js";
import { badge, shortHash } from "./facts.js";

/** The versions that anyone may know of, which are those that have had a rating. Newest first. */
export function ratedVersions({ ratings, version: present }) {
  const describe = ([version, [first]]) => ({
    version,
    submitted: first.at,
    in_play: version === present,
  });
  return [...Map.groupBy(ratings, ({ version }) => version)].map(describe).reverse();
}

export const versionName = ({ number, version }) => `Version ${number ?? shortHash(version)}`;

/** `putInPlay`, if given, is called with the version that the member wants back. */
export function versionsTable(versions, ratings, kind, putInPlay) {
  const row = (each) => {
    const rating = ratings.findLast(({ version }) => version === each.version)?.rating;
    const back = {
      type: "button",
      "aria-label": `Put version ${each.number} in play`,
      "data-key": `play ${each.number}`,
      onclick: () => putInPlay(each),
    };
    const name = each.number ? inlineLink(versionName(each), versionPage(each)) : versionName(each);
    const canReturn = putInPlay && each.accepted && !each.in_play;
    return h(
      "tr",
      h("th", { scope: "row" }, h("span.words", name, h("small", dateOf(each.submitted)))),
      h("td.number", rating == null || each.accepted === false ? "–" : kind.format(rating)),
      h(
        "td.number",
        canReturn
          ? h("button.button.small", back, "Put in play")
          : (each.status || each.in_play) && badge(each),
      ),
    );
  };
  const heads = [h("th", "Version"), h("th.number", kind.label), h("th.number", "State")];
  return table(".versions", heads, versions.map(row));
}

/** The hardest opponents come first. */
export function opponentsTable(contest, player, opponents) {
  const games = ({ wins, draws, losses }) => wins + draws + losses;
  const share = (tally) => (tally.wins + tally.draws / 2) / games(tally);
  const row = (tally) => {
    const opponent = tally.name;
    const cell = ({ key, label, result }) => {
      const href = gamesPage(contest.id, { player, opponent, result });
      const said = `${label} against ${opponent}: ${tally[key]}`;
      return h("td.number", tally[key] ? inlineLink(tally[key], href, said) : h("span.minor", 0));
    };
    const label = `${Math.round(share(tally) * 100)}% of the points in ${count(games(tally), "game")}`;
    const parts = RESULTS.map(({ key }) => h(`i.${key}`, { "--games": tally[key] }));
    return h(
      "tr",
      h("th.name", { scope: "row" }, inlineLink(opponent, memberPage(contest, opponent))),
      h("td.shares", h("div", { role: "img", "aria-label": label, title: label }, parts)),
      RESULTS.map(cell),
    );
  };
  const heads = [
    h("th", "Opponent"),
    h("td.shares"),
    RESULTS.map(({ label }) => h("th.number", label)),
  ];
  const rows = opponents.filter(games).sort((a, b) => share(a) - share(b));
  return table(".opponents", heads, rows.map(row));
}
