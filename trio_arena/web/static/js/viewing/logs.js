// What the bots logged in a game, and the time that they were charged, beside its replay.
//
// A contest's member reads their own bot's log, and its staff read all. So does a browser that has
// opened a link from `trio-arena logs`.

import { listing } from "../contests/facts.js";
import { button, h, titledCard } from "../dom.js";
import { get, post } from "../server.js";
import { entries, isStaff } from "../sign-in.js";
import { namesOf } from "../words.js";

const MARK = "#logs=";
const NOTHING =
  "Nothing was written to stderr in this game, or the game is so old that its log is gone.";

/** Use the link that opened this page, if it is one. Returns an element that says so, or null. */
export async function takeLogsLink() {
  // A link that is pasted into an open page may change nothing but the end of its address.
  addEventListener("hashchange", () => location.hash.startsWith(MARK) && location.reload());
  if (!location.hash.startsWith(MARK)) return null;
  const secret = location.hash.slice(MARK.length).match(/^\w*/)[0];
  history.replaceState(null, "", location.pathname + location.search);
  await post("/actions/show-logs", { "X-Logs-Link": secret });
  const text = "This browser now shows the bots’ logs in each replay. Other visitors see none.";
  return h("p.card.padded.welcome", { role: "status" }, text);
}

export function logsHint({ versions, league }, site) {
  if (!versions.length || (site.contests.length > 0 && league)) return null;
  const command = h("code", "trio-arena logs");
  return h("p.hint.centred", "To read the bots’ logs here, run ", command, " on the server.");
}

/**
 * Null unless this browser may read a log of `game`. Otherwise `annotate` as `Replay` takes it, an
 * `element` for what belongs to no move after `firstListed`, and whether that is `urgent`. A
 * contest's member also gets the `seat` of their bot.
 */
export async function logsOf(game, firstListed) {
  const names = namesOf(game.players);
  const all = game.versions.length ? (await get(`/api/games/${game.id}/logs`)).logs : null;
  if (all) {
    const hide = () => post("/actions/hide-logs").then(() => location.reload());
    const aside = button("Hide the logs", hide, ".small");
    return drawLogs(game, firstListed, all, names, "The bots’ logs", aside);
  }
  const played = Object.values(entries).some((name) => game.players.includes(name));
  if (!game.league || !(played || isStaff)) return null;
  const { logs } = await get(`/api/games/${game.id}/log`).catch(() => ({}));
  if (!logs?.length) return null;
  const privacy = h("p.hint", "Only a bot’s authors and the staff can see its log.");
  const [called, title] = isStaff
    ? [names, "The bots’ logs"]
    : [names.map(() => "Your bot"), "Your bot’s log"];
  return { ...drawLogs(game, firstListed, logs, called, title, privacy), seat: logs[0].seat };
}

/** A log's text and charged times, for the moves, counted from 1, of which `belongs` is true. */
function excerpt({ parts, charged }, belongs) {
  const own = (list) => list.filter(({ move }) => belongs(move));
  const lines = own(parts).map(({ text }) => text.trimEnd());
  const times = own(charged).map(({ seconds }) => `Charged ${seconds.toFixed(3)} s`);
  return { text: lines.join("\n"), time: times.join(", ") };
}

function drawLogs(game, firstListed, logs, names, title, aside) {
  const annotate = (index) =>
    logs.map((log) => {
      const { text, time } = excerpt(log, (move) => move === index + 1);
      const who = (text || time) && game.moves[index].seat !== log.seat && names[log.seat];
      const about = [who, time].filter(Boolean).join(": ");
      return [about && h("small.charged", about), text && h("pre.said", text)].filter(Boolean);
    });
  const section = (when, belongs) =>
    logs.map((log) => {
      const [heading, { text, time }] = [`${names[log.seat]}, ${when}`, excerpt(log, belongs)];
      if (!text && !time) return null;
      const parts = [h("h3", heading), time && h("p.hint", time), text && listing(heading, text)];
      return parts.filter(Boolean);
    });
  const forfeits = logs
    .filter(({ seat }) => game.forfeits[seat])
    .map(({ seat }) => `${names[seat]} forfeited: ${game.forfeits[seat]}`);
  const any = logs.some(({ parts }) => parts.length > 0);
  const body = h(
    "div.stack.prose",
    forfeits.map((text) => h("p.problem", text)),
    section("after the last move", (move) => move > game.moves.length),
    section("before its first move", (move) => move <= firstListed),
    h("p.hint", any ? "What a bot logged for a move is in the list of moves." : NOTHING),
  );
  const element = titledCard(title, aside, body);
  element.classList.add("game-log");
  return { annotate, element, urgent: forfeits.length > 0 };
}
