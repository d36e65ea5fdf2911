// How the pages put a contest, and a version of a member's bot, into words.

import { gameOf } from "../catalog.js";
import { h } from "../dom.js";
import { count, dateOf } from "../words.js";
import { contestPage } from "./addresses.js";

const STATUSES = {
  waiting: "Waiting",
  building: "Building",
  trial: "Trial game",
  accepted: "Accepted",
  failed: "Failed",
};

function stateOf({ status, closes, finals }) {
  if (status === "finished") return "finished";
  if (status === "closed") return finals ? "closed, and in its finals" : "closed";
  return closes ? `closes ${dateOf(closes)}, your time` : "open";
}

export const factsOf = (contest) => [
  contest.game_title,
  count(contest.entrants, "bot"),
  stateOf(contest),
];

/** As an entry of a list. */
export function describeContest(contest) {
  const { id: key, title } = contest;
  const [href, facts] = [contestPage(contest), factsOf(contest)];
  return { key, href, game: gameOf({ game: contest.game }), title, facts, action: "Open" };
}

export const shortHash = (version) => version.slice(0, 8);

export function sizeOf(bytes) {
  if (bytes < 1024) return count(bytes, "byte");
  return bytes < 2 ** 20
    ? `${Math.round(bytes / 1024)} KiB`
    : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export function badge({ status, in_play: inPlay }) {
  const label = inPlay ? "In play" : (STATUSES[status] ?? status);
  return h("span.badge", { "data-status": inPlay ? "in-play" : status }, label);
}

/** What a program wrote, or a file. It can be scrolled from the keyboard. */
export const listing = (label, text) =>
  h("pre.listing", { tabindex: 0, role: "group", "aria-label": label }, text);
