// A client of the hosted protocol, which plays any game. It holds the latest `state`.

import { deadlineIn } from "./parts/status.js";
import { optionsIn } from "./scenes/options.js";
import { keepConnected } from "./server.js";
import { sentence } from "./words.js";

const WANTED = { type: "hello", scenes: true, retry: true, token: true, rematch: true };
const STOPS = { replaced: "replaced", "unknown token": "forgotten" };

function entryFor(game, query) {
  if (query.has("room")) return { join: query.get("room").trim().toUpperCase() };
  if (game.contest) return { contest: game.contest, opponent: query.get("bot") };
  const chosen = { game: game.name, options: optionsIn(game, query) };
  if (query.has("bot")) return { ...chosen, opponent: query.get("bot") };
  return query.has("invite") ? { ...chosen, invite: true } : chosen;
}

export class HostedSeat {
  state = null;
  connected = false;
  deadline = null;
  /** Why the last request was refused. */
  refusal = null;
  /** { why, message } once the seat is lost for good, as `showStop` takes it. */
  stop = null;

  #kept;
  #socket;
  /** The move that is on its way to the server. */
  #sent = null;

  /** It resumes if `kept` has a token, and else finds a room as `query` says. */
  constructor(game, kept, name, query, changed) {
    this.#kept = kept;
    const way = () => (kept.token ? { resume: kept.token } : entryFor(game, query));
    this.#socket = keepConnected(() => game.socket, {
      opened: () => this.#socket.send({ ...WANTED, name, ...way() }),
      received: (text) => this.#receive(JSON.parse(text)) && changed(),
      lost: () => {
        this.connected = false;
        changed();
      },
    });
  }

  get isDue() {
    const { phase, due, seat } = this.state ?? {};
    return this.connected && !this.#sent && phase === "playing" && due.includes(seat);
  }

  /** The move that has been made, and has yet to take effect. */
  get pending() {
    return this.state.result ? null : (this.#sent ?? this.state.chosen);
  }

  /** The game's players and result, as `outcome` takes them. */
  get ending() {
    const { players, result } = this.state;
    const forfeits = players.map(({ forfeit }) => forfeit);
    return { players: players.map(({ name }) => name), result, forfeits };
  }

  /** A seat's answer about a rematch, as `afterGame` takes it. */
  answerOf(seat) {
    const { players, rematch } = this.state;
    // Without answers, it is this page that has gone, and nothing is known of the others.
    if (!rematch) return seat === this.state.seat ? "gone" : "undecided";
    return players[seat].bot ? "bot" : rematch[seat];
  }

  move(action) {
    this.#socket.send({ type: "move", action, number: this.state.number });
    [this.#sent, this.refusal] = [action, null];
  }

  /** `type` is "fill" or "rematch". */
  request(type) {
    this.#socket.send({ type });
  }

  /** Resign, or give up a seat in a waiting room. */
  leave() {
    this.request("resign");
    if (this.state.phase === "waiting") this.#socket.close();
  }

  /** Returns whether there is something new to show. */
  #receive(message) {
    const { type, code } = message;
    if (type === "seated")
      this.#kept.save({ room: code, token: message.token ?? this.#kept.token });
    if (type === "state") this.#take(message);
    if (type === "refused") [this.#sent, this.refusal] = [null, sentence(message.message)];
    if (type === "error" && code !== "stopping") {
      this.#socket.close();
      if (this.state?.result && !STOPS[code]) this.state.rematch = null;
      else this.stop = { why: STOPS[code] ?? "refused", message: sentence(message.message) };
    }
    return ["state", "refused", "error"].includes(type);
  }

  #take(state) {
    const moved = state.number !== this.state?.number || state.id !== this.state.id;
    if (moved || !this.connected) [this.#sent, this.refusal] = [null, null];
    [this.state, this.connected, this.deadline] = [state, true, deadlineIn(state.seconds)];
    const { phase, id, game, result } = state;
    const begun = phase !== "waiting" && result?.reason !== "cancelled";
    this.#kept.save({ game, id: begun ? id : null, over: phase === "over" });
  }
}
