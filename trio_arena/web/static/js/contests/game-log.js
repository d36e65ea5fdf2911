// What a member's bot logged in one game, to be shown with that game's replay.

import { h, titledCard } from "../dom.js";
import { get } from "../server.js";
import { member } from "../sign-in.js";
import { sentence } from "../words.js";
import { listing } from "./facts.js";

const NOTHING =
  "Your bot wrote nothing to stderr in this game, or the game is so old that its log is gone.";

/**
 * Null unless the member's bot played in `game`. Otherwise its `seat`, `annotate` as `Replay` takes
 * it, and an `element` for the rest: a forfeit, and what belongs to no move after `firstListed`.
 */
export async function ownLog(game, firstListed) {
  if (!game.league || !game.players.includes(member)) return null;
  const { logs } = await get(`/api/games/${game.id}/log`).catch(() => ({}));
  if (!logs) return null;
  const parts = logs.flatMap((log) => log.parts);
  const textOf = (some) => some.map(({ text }) => text.trimEnd()).join("\n");
  const byMove = Map.groupBy(parts, ({ move }) => move);
  const annotate = (index) => {
    const said = byMove.get(index + 1);
    return said && h("pre.said", textOf(said));
  };
  const section = (title, belongs) => {
    const text = textOf(parts.filter(({ move }) => belongs(move)));
    return text ? [h("h3", title), listing(title, text)] : null;
  };
  const forfeits = logs.map(({ seat }) => game.forfeits?.[seat]).filter(Boolean);
  const body = h(
    "div.stack.prose",
    forfeits.map((reason) => h("p.problem", sentence(`Your bot forfeited: ${reason}`))),
    section("After the last move", (move) => move > game.moves.length),
    section("Before its first move", (move) => move <= firstListed),
    parts.length === 0 && h("p.hint", NOTHING),
    parts.some(({ move }) => move > firstListed && move <= game.moves.length) &&
      h("p.hint", "What it logged for a move is in the list of moves."),
  );
  const privacy = h("p.hint", "Only you and the host can see it.");
  const element = titledCard("Your bot’s log", privacy, body);
  element.classList.add("game-log");
  return { seat: logs[0].seat, annotate, element, forfeited: forfeits.length > 0 };
}
