import { capitalised, count, titleOf } from "../words.js";

/** A few words each on a contest's kind, game and progress. */
export function factsOf({ kind, finished, report }) {
  if (!report?.games_planned) return [capitalised(kind), "not started"];
  const { game, format, games_played: played, games_planned: planned } = report;
  const progress = finished
    ? `finished, ${count(played, "game")}`
    : `${played.toLocaleString("en")} of ${count(planned, "game")}`;
  return [capitalised(kind), titleOf(game), format, progress];
}
