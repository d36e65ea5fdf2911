import { fill, fillFrom, h } from "../dom.js";
import {
  afterGame,
  duelTally,
  heldNews,
  leaveButton,
  showStop,
  VERDICTS,
} from "../parts/ending.js";
import { playerName } from "../parts/name.js";
import { invitation } from "../parts/share.js";
import { deadlineIn, StatusBar } from "../parts/status.js";
import { KeptSeat } from "../seats.js";
import { keepConnected } from "../server.js";
import { awayNote, count, sentence } from "../words.js";
import { Board, EMPTY } from "./board.js";

// For each status that ends a game: its verdict, and a sentence for each reason.
const RESULTS = {
  victory: {
    verdict: VERDICTS.win,
    played: "Three in a row.",
    timeout: "Your opponent ran out of time.",
    left: "Your opponent left.",
    resigned: "Your opponent resigned.",
    absent: "Your opponent did not come back.",
  },
  defeat: {
    verdict: VERDICTS.loss,
    played: "They got three in a row.",
    timeout: "You ran out of time.",
    resigned: "You resigned.",
    absent: "You were away too long.",
  },
  draw: { verdict: VERDICTS.draw, played: "The board is full." },
  aborted: { verdict: VERDICTS.aborted, abandoned: "Both players were away too long." },
};

class TicTacToePage {
  #main;
  #hello;
  #kept;
  #socket;
  #status;
  #invitation = h("div");
  #board = new Board((line, column) => this.#play(line, column));
  /** The last status from the server that says how the game stands, or "connecting". */
  #state = "connecting";
  #note = null;
  #game = { board: EMPTY, mark: "X", opponent: null };
  #answers = {};
  /** The last `waiting`, with the room's code and perhaps who is `awaited`. */
  #room = {};

  /** `way` is what the socket's address says of the room to find. */
  constructor(main, game, kept, hello, way) {
    [this.#main, this.#kept, this.#hello] = [main, kept, hello];
    this.#status = new StatusBar(game);
    const keys = h(
      "p.hint.keys.centred",
      "Arrow keys and Enter, or ",
      h("kbd", "1"),
      " to ",
      h("kbd", "9"),
    );
    fill(main, h("div.narrow", this.#status.element, this.#invitation, this.#board.element, keys));
    const query = () => new URLSearchParams({ stay: 1, resume: kept.token ?? "", ...way() });
    this.#socket = keepConnected(() => `${game.socket}?${query()}`, {
      opened: () => this.#socket.send(hello),
      received: (text) => this.#receive(JSON.parse(text)),
      lost: () => {
        if (!RESULTS[this.#state]) this.#state = "connecting";
        this.#show();
      },
    });
    this.#show();
  }

  #play(line, column) {
    if (this.#state === "play") return this.#socket.send({ line, column });
    if (RESULTS[this.#state] || this.#state === "connecting") return;
    this.#note = this.#state === "opponent" ? "It is not your turn." : "The game has not begun.";
    this.#show();
  }

  #receive(message) {
    const { status } = message;
    const kept = this.#kept;
    if (status === "error") return this.#refused(message);
    if (status === "rematch") {
      this.#answers = message;
      return this.#show();
    }
    const forgotten = status === "waiting" && kept.id && message.token !== kept.token;
    if (status === "replaced" || forgotten) {
      this.#socket.close();
      return showStop(this.#main, kept, { why: forgotten ? "forgotten" : "replaced" });
    }
    if (status === "waiting") {
      this.#room = message;
      kept.save({ token: message.token, room: message.code });
      if (kept.id) return;
    }
    if (status === "matched") {
      this.#game = { board: EMPTY, mark: message.mark, opponent: message.opponent_name };
      this.#answers = {};
      this.#board.focus();
    }
    [this.#state, this.#note] = [status, null];
    kept.save({ id: message.game, over: status in RESULTS });
    Object.assign(this.#game, {
      board: message.board ?? message.final_board ?? this.#game.board,
      deadline: deadlineIn(message.seconds),
      reason: message.reason,
      away: message.away,
      tally: message.tally,
    });
    this.#show();
    if (RESULTS[status]) this.#status.focus();
  }

  #refused({ error_type: type, message }) {
    if (["INVALID_NAME", "UNKNOWN_BOT", "NO_ROOM"].includes(type)) {
      this.#socket.close();
      const why = this.#kept.token ? "forgotten" : "refused";
      return showStop(this.#main, this.#kept, { why, message: sentence(message) });
    }
    // A second click that crossed the server's answer to the first needs no telling off.
    if (type === "NOT_YOUR_TURN") return;
    this.#note = sentence(message);
    this.#show();
  }

  #news() {
    const { opponent, mark, deadline, reason, away } = this.#game;
    const result = RESULTS[this.#state];
    const wish = (wish) => () => this.#socket.send({ wish });
    const say = (headline, tone, detail) => ({ headline, tone, detail: this.#note ?? detail });
    if (result) {
      const others = [[opponent, this.#hello.opponent ? "bot" : this.#answers.opponent]];
      const after = { you: this.#answers.you, others, ask: wish("rematch"), kept: this.#kept };
      return { ...result.verdict, detail: this.#note ?? result[reason], ...afterGame(after) };
    }
    if (this.#state === "connecting") return say("Connecting", "waiting", "One moment.");
    if (this.#state === "waiting") {
      const actions = [leaveButton(false, this.#kept, wish("resign"))];
      if (this.#room.awaited) return { ...heldNews([this.#room.awaited]), actions };
      const detail = "The game starts when someone comes.";
      return { ...say("Waiting for an opponent", "waiting", detail), actions };
    }
    const shared = { deadline, actions: [leaveButton(true, this.#kept, wish("resign"))] };
    const absent = away && awayNote(opponent);
    if (this.#state === "play")
      return { ...say("Your turn", "turn", absent || `You are ${mark}.`), ...shared };
    return { ...say("Their turn", "waiting", absent || `Waiting for ${opponent}.`), ...shared };
  }

  #show() {
    const { board, mark, opponent, tally } = this.#game;
    const index = "XO".indexOf(mark);
    const note = (seat) => count(tally?.wins[seat] ?? 0, "win");
    // Who has which mark is settled only as the game begins.
    const [own, other] = opponent ? [mark, "OX"[index]] : [];
    const players = [
      { name: this.#hello.my_name, mark: own, toMove: this.#state === "play", note: note(index) },
      {
        name: opponent ?? this.#room.awaited ?? "Nobody yet",
        mark: other,
        toMove: this.#state === "opponent",
        note: note(1 - index),
      },
    ];
    this.#status.show({ ...this.#news(), tally: duelTally(tally, index, opponent) });
    this.#board.show({ board, players, active: this.#state === "play" });
    const inviting = this.#state === "waiting" && !this.#hello.opponent && !this.#room.awaited;
    const code = inviting && this.#room.code;
    fillFrom(this.#invitation, code, () => code && invitation(1, code));
  }
}

export async function show(main, { game, query }) {
  const name = await playerName(main, game, query);
  const kept = await KeptSeat.find(game, query);
  kept.bot ??= query.get("bot");
  const way = () => {
    const code = new URLSearchParams(location.search).get("room");
    return code ? { join: code } : query.has("invite") ? { invite: 1 } : {};
  };
  new TicTacToePage(main, game, kept, { my_name: name, opponent: kept.bot ?? undefined }, way);
}
