// What a member's bot logged in one game, and the time that it was charged, beside the replay.

import { h, titledCard } from "../dom.js";
import { get } from "../server.js";
import { entries, isStaff } from "../sign-in.js";
import { sentence } from "../words.js";
import { listing } from "./facts.js";

const NOTHING =
  "It wrote nothing to stderr in this game, or the game is so old that its log is gone.";

const chargedText = ({ seconds }) => `Charged ${seconds.toFixed(3)} s`;

function seatLog(game, firstListed, { seat, parts, charged }, who) {
  const textOf = (belongs) =>
    parts
      .filter(({ move }) => belongs(move))
      .map(({ text }) => text.trimEnd())
      .join("\n");
  const section = (title, belongs) => {
    const [text, times] = [textOf(belongs), charged.filter(({ move }) => belongs(move))];
    if (!text && !times.length) return null;
    const time = times.map((each) => h("p.hint", chargedText(each)));
    return [h("h3", `${who}, ${title}`), time, text ? listing(`${who}, ${title}`, text) : null];
  };
  const annotate = (number) => {
    const [text, time] = [
      textOf((move) => move === number),
      charged.find(({ move }) => move === number),
    ];
    return [time && h("small.charged", chargedText(time)), text && h("pre.said", text)].filter(
      Boolean,
    );
  };
  const forfeit = game.forfeits?.[seat];
  const rest = [
    forfeit && h("p.problem", sentence(`${who} forfeited: ${forfeit}`)),
    section("after the last move", (move) => move > game.moves.length),
    section("before its first move", (move) => move <= firstListed),
  ];
  return { annotate, rest, forfeit };
}

/**
 * Null unless the member's bot played in `game`, or they are staff. Otherwise its `seat`, `annotate`
 * as `Replay` takes it, and an `element` for the rest: a forfeit, and what belongs to no move after
 * `firstListed`.
 */
export async function ownLog(game, firstListed) {
  const played = Object.values(entries).some((name) => game.players.includes(name));
  if (!game.league || !(played || isStaff)) return null;
  const { logs } = await get(`/api/games/${game.id}/log`).catch(() => ({}));
  if (!logs?.length) return null;
  const seats = logs.map((log) =>
    seatLog(game, firstListed, log, isStaff ? game.players[log.seat] : "Your bot"),
  );
  const annotate = (index) => seats.flatMap((seat) => seat.annotate(index + 1));
  const any = logs.some(({ parts }) => parts.length > 0);
  const body = h(
    "div.stack.prose",
    seats.map(({ rest }) => rest),
    h("p.hint", any ? "What it logged for a move is in the list of moves." : NOTHING),
  );
  const privacy = h("p.hint", "Only a bot’s authors and the staff can see its log.");
  const element = titledCard(isStaff ? "The bots’ logs" : "Your bot’s log", privacy, body);
  element.classList.add("game-log");
  return { seat: logs[0].seat, annotate, element, forfeited: seats.some((seat) => seat.forfeit) };
}
