// The tables of a member's page: their versions, and their results against each opponent.

import { h, inlineLink, table } from "../dom.js";
import { RESULTS } from "../leagues/tables.js";
import { count, dateOf } from "../words.js";
import { gamesPage, memberPage, versionPage } from "./addresses.js";
import { badge, shortHash } from "./facts.js";

/** Each with its rating, newest first. A visitor knows only those that have played. */
export function versionsOf({ versions, rated, version: present }) {
  const rating = (version) => rated.find((each) => each.version === version);
  return (
    versions?.map((each) => ({ ...(each.accepted && rating(each.version)), ...each })) ??
    rated.map((each) => ({ ...each, in_play: each.version === present }))
  );
}

export const versionName = ({ number, version }) => `Version ${number ?? shortHash(version)}`;

/** How a version compares with the one in play, by the interval of their difference. */
function comparison(own, inPlay) {
  if (own.low == null || inPlay?.low == null || own.version === inPlay.version) return null;
  const lead = own.rating - inPlay.rating;
  const doubt = Math.hypot(own.rating - own.low, inPlay.rating - inPlay.low);
  if (Math.abs(lead) <= doubt) return "Too close to tell from the one in play";
  return `${lead > 0 ? "Stronger" : "Weaker"} than the one in play`;
}

function ratingCell({ rating, low, high, games }, { format }) {
  if (rating == null) return h("td.number", "–");
  const interval = low != null && h("small", `${format(low)} to ${format(high)}`);
  const played = h("small", count(games, "game"));
  return h("td.number", h("span.words", format(rating), interval, played));
}

/** `putInPlay`, if given, is called with the version that is wanted back. */
export function versionsTable(versions, kind, owner, putInPlay) {
  const inPlay = versions.find((each) => each.in_play);
  const row = (each) => {
    const back = {
      type: "button",
      "aria-label": `Put version ${each.number} in play`,
      "data-key": `play ${each.number}`,
      onclick: () => putInPlay(each),
    };
    const name = versionName(each);
    const when = each.submitted && dateOf(each.submitted) + (each.by_staff ? ", by staff" : "");
    const facts = [when, comparison(each, inPlay)].filter(Boolean);
    const canReturn = putInPlay && each.accepted && !each.in_play;
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h(
          "span.words",
          each.number ? inlineLink(name, versionPage(each, owner)) : name,
          facts.map((text) => h("small", text)),
        ),
      ),
      ratingCell(each, kind),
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
export function opponentsTable(contest, player, version, opponents) {
  const games = ({ wins, draws, losses }) => wins + draws + losses;
  const share = (tally) => (tally.wins + tally.draws / 2) / games(tally);
  const row = (tally) => {
    const opponent = tally.name;
    const cell = ({ key, label, result }) => {
      const href = gamesPage(contest.id, { player, version, opponent, result, of: tally[key] });
      const said = `${label} against ${opponent}: ${tally[key]}`;
      return h("td.number", tally[key] ? inlineLink(tally[key], href, said) : h("span.minor", 0));
    };
    const label = `${Math.round(share(tally) * 100)}% of the points in ${count(games(tally), "game")}`;
    const parts = RESULTS.map(({ key }) => h(`i.${key}`, { "--games": tally[key] }));
    return h(
      "tr",
      h(
        "th.name",
        { scope: "row" },
        tally.gone ? opponent : inlineLink(opponent, memberPage(contest, opponent)),
      ),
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
