// What the status bar offers around any game: leaving it, the tally, and the rematch.
// `kept` is always the page's `KeptSeat`.

import { button, fill, link } from "../dom.js";
import { get } from "../server.js";
import { capitalised, count, listed, signed } from "../words.js";
import { notice } from "./notice.js";

export const VERDICTS = {
  win: { headline: "You win", tone: "won" },
  loss: { headline: "You lose", tone: "lost" },
  draw: { headline: "A draw", tone: "plain" },
  aborted: { headline: "Game stopped", tone: "plain" },
};

/** Before the game starts, this gives up the seat and goes home. After that, it resigns. */
export function leaveButton(started, kept, resign, stakes = null) {
  const question = `Resign, and lose this game?${costOf(stakes)}`;
  if (started) return button("Resign", () => confirm(question) && resign(), ".small");
  const leave = () => {
    resign();
    kept.forget();
    location.assign("/");
  };
  return button("Leave", leave, ".small");
}

function costOf(stakes) {
  if (!stakes) return "";
  const { forfeit, unit } = stakes;
  const cost = forfeit < 0 ? `costs ${count(-forfeit, unit)}` : `scores ${count(forfeit, unit)}`;
  return ` It ${cost}, which is the worst that this game can go.`;
}

/** The status of a room whose seats are taken, but from which `names` or you have stepped away. */
export function heldNews(names) {
  const whileHidden = { headline: "Come back to play", tone: "turn", detail: "All wait." };
  const detail = `${listed(names)} stepped away. It starts when all are here.`;
  return { headline: "Nearly ready", tone: "waiting", detail, whileHidden };
}

/** The tally of a game in which the scores count. `sums` are pairs of a name and a number. */
export const scoreTally = (sums, unit) =>
  `${capitalised(unit)}s: ${sums.map(([name, sum]) => `${name} ${signed(sum)}`).join(", ")}`;

/** `wins` are pairs of a name and a number. Empty before the first result. */
export function tallyText(wins, draws = 0) {
  if (!draws && !wins.some(([, won]) => won)) return "";
  const parts = wins.map(([name, won]) => `${name} ${won}`);
  return `Wins: ${parts.join(", ")}${draws ? ` · ${count(draws, "draw")}` : ""}`;
}

/** The tally of a game for two, from the side of `seat`. */
export function duelTally(tally, seat, opponent) {
  if (!tally) return "";
  const wins = [
    ["you", tally.wins[seat]],
    [opponent, tally.wins[1 - seat]],
  ];
  return tallyText(wins, tally.draws);
}

/**
 * The status bar's `note` and `actions` after a game. `you` is your own answer, and `others` are
 * pairs of a name and an answer: "undecided", "asked", "gone", or "bot" for one that always agrees
 * and so is not mentioned. Unless `possible` is given, a rematch is possible while nobody has gone.
 * `leave`, if given, tells the server that you have gone.
 */
export function afterGame({ you, others, ask, kept, possible, leave }) {
  const who = (answer) => others.filter(([, given]) => given === answer).map(([name]) => name);
  const say = (names, one, many) => names.length && `${listed(names)} ${names[1] ? many : one}.`;
  const [asked, undecided, gone] = ["asked", "undecided", "gone"].map(who);
  possible ??= gone.length === 0 && you !== "gone";
  const waiting = you === "asked" && possible;
  const notes = [
    waiting && `You asked for a rematch. Waiting for ${listed(undecided)}.`,
    !waiting && possible && say(asked, "wants a rematch", "want a rematch"),
    say(gone, "has left", "have left"),
  ];
  const actions = [
    possible && !waiting && button("Rematch", ask, ".primary"),
    newGameLink(kept, possible ? "" : ".primary", leave),
    kept.id && link("Replay", `/games/${kept.id}`),
  ];
  return { note: notes.filter(Boolean).join(" "), actions };
}

/** Say why there is no seat: it was "refused", "replaced" by another tab, or "forgotten". */
export async function showStop(main, kept, { why, message }) {
  if (why === "refused") return fill(main, notice("No game to play", message));
  if (why === "replaced") {
    const again = button("Play here", () => location.reload(), ".primary");
    return fill(main, notice("Open in another tab", "Your game has moved to another tab.", again));
  }
  const { id } = kept;
  const again = newGameLink(kept, ".primary");
  if (!id) {
    kept.forget();
    const text =
      "Your seat was given up before the game began, as you were away or the server was restarted.";
    const rejoin = button("Try the room again", () => location.reload());
    return fill(main, notice("The room has moved on", text, [again, rejoin]));
  }
  kept.save({ over: true });
  const game = await get(`/api/games/${id}`).catch(() => null);
  const live = game?.status === "live";
  const text = game
    ? "The server no longer holds your seat."
    : "The server no longer has it, and kept no replay. It may have been restarted.";
  const actions = [again, game && link(live ? "Watch" : "Replay", `/games/${id}`)];
  fill(main, notice(live ? "That game goes on without you" : "That game is over", text, actions));
}

function newGameLink(kept, style, leave = null) {
  const element = link("New game", kept.again, style);
  element.addEventListener("click", () => {
    leave?.();
    kept.forget();
  });
  return element;
}
