// How the pages put the server's facts into words.

const TITLES = {
  "battleships-rooms": "Battleships",
  "battleships-classic": "Classic Battleships",
  "battleships-p2p": "Peer-to-peer Battleships",
  tictactoe: "Tic-tac-toe",
  warfare: "Warfare",
  relay: "Tournament game",
};

const REASONS = {
  timeout: "on time",
  left: "by resignation",
  absent: "by absence",
};

const AGES = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

export const titleOf = (game) => (Object.hasOwn(TITLES, game) ? TITLES[game] : game);

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (text) => capitalised(text) + (/[.!?]$/.test(text) ? "" : ".");

export function lineUp({ game, players }) {
  if (game !== "warfare") return players.join(" vs ");
  const named = players.slice(0, 3).join(", ");
  return players.length > 3 ? `${named} and ${players.length - 3} more` : named;
}

export function outcome({ players, result: { winner, reason, aborted } }) {
  const how = reason === "played" ? "" : ` ${REASONS[reason] ?? `(${reason})`}`;
  if (winner !== null) return `${players[winner]} won${how}`;
  return (aborted ? "No result" : "A draw") + how;
}

export function ago(time) {
  const seconds = Date.now() / 1000 - time;
  const [unit, length] = AGES.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${count(Math.floor(seconds / length), unit)} ago` : "just now";
}
