import { button, fill, fillFrom, h, link } from "../dom.js";
import { playerName } from "../parts/name.js";
import { notice, requireServer } from "../parts/notice.js";
import { invitation } from "../parts/share.js";
import { deadlineIn, StatusBar } from "../parts/status.js";
import { openSocket, serverIsBack } from "../server.js";
import { Board, EMPTY } from "../tictactoe/board.js";
import { count, sentence } from "../words.js";

const RESULTS = {
  victory: {
    headline: "You win",
    tone: "won",
    played: "Three in a row.",
    timeout: "Your opponent ran out of time.",
  },
  defeat: {
    headline: "You lose",
    tone: "lost",
    played: "They got three in a row.",
    timeout: "You ran out of time.",
  },
  draw: { headline: "A draw", tone: "plain", played: "The board is full." },
};

class Table {
  #main;
  #hello;
  #socket;
  #status = new StatusBar("tictactoe");
  #invitation = h("div");
  #board = new Board((line, column) => this.#play(line, column));
  /** The last status from the server, or "connecting". */
  #state = "connecting";
  #note = null;
  #game = { board: EMPTY, mark: "X", opponent: null };
  #score = { victory: 0, defeat: 0, draw: 0 };

  constructor(main, hello) {
    this.#main = main;
    this.#hello = hello;
    const keys = h(
      "p.hint.keys.centred",
      "Arrow keys and Enter, or ",
      h("kbd", "1"),
      " to ",
      h("kbd", "9"),
    );
    fill(main, h("div.narrow", this.#status.element, this.#invitation, this.#board.element, keys));
    this.#connect();
    this.#show();
  }

  #connect() {
    this.#socket = openSocket("/ws/tictactoe?extras=1", {
      opened: () => this.#socket.send(this.#hello),
      received: (text) => this.#receive(JSON.parse(text)),
      closed: async () => {
        if (["play", "opponent"].includes(this.#state))
          this.#note = "The connection was lost, and that game with it.";
        if (!RESULTS[this.#state]) this.#state = "connecting";
        this.#socket = null;
        this.#show();
        await serverIsBack();
        if (this.#state === "connecting" && !this.#socket) this.#connect();
      },
    });
  }

  #play(line, column) {
    if (this.#state === "play") this.#socket.send({ line, column });
  }

  #rematch() {
    this.#state = this.#socket ? "waiting" : "connecting";
    if (this.#socket) this.#socket.send({ continue: "y" });
    else this.#connect();
    this.#show();
  }

  #receive(message) {
    const { status } = message;
    if (status === "error") return this.#refused(message);
    if (status === "matched") {
      if (message.opponent_name !== this.#game.opponent)
        this.#score = { victory: 0, defeat: 0, draw: 0 };
      this.#game = { board: EMPTY, mark: message.mark, opponent: message.opponent_name };
      this.#board.focus();
    }
    if (status !== "waiting") this.#note = null;
    if (RESULTS[status]) this.#score[status] += 1;
    this.#state = status;
    Object.assign(this.#game, {
      board: message.board ?? message.final_board ?? this.#game.board,
      id: message.game ?? this.#game.id,
      deadline: deadlineIn(message.seconds),
      reason: message.reason ?? "played",
    });
    this.#show();
    if (RESULTS[status]) this.#status.focus();
  }

  #refused({ error_type: type, message }) {
    if (["INVALID_NAME", "UNKNOWN_BOT"].includes(type)) {
      this.#socket.close();
      return fill(this.#main, notice("No game to play", sentence(message)));
    }
    // A second click that crossed the server's answer to the first needs no telling off.
    if (type === "NOT_YOUR_TURN") return;
    if (type === "OPPONENT_LEFT") this.#state = "waiting";
    this.#note =
      type === "OPPONENT_LEFT" ? `${this.#game.opponent} left the game.` : sentence(message);
    this.#show();
  }

  #news() {
    const { opponent, mark, deadline, reason, id } = this.#game;
    const result = RESULTS[this.#state];
    const say = (headline, tone, detail) => ({ headline, tone, detail: this.#note ?? detail });
    if (result) {
      const actions = [
        button("Rematch", () => this.#rematch(), ".primary"),
        id && link("Replay", `/games/${id}`),
      ];
      return { ...result, detail: result[reason], actions };
    }
    if (this.#state === "connecting") return say("Connecting", "waiting", "One moment.");
    if (this.#state === "waiting") {
      const who = opponent ? `${opponent} plays again, or someone else` : "someone";
      return say("Waiting for an opponent", "waiting", `The game starts when ${who} comes.`);
    }
    if (this.#state === "play")
      return { ...say("Your turn", "turn", `You are ${mark}.`), deadline };
    return { ...say("Their turn", "waiting", `Waiting for ${opponent}.`), deadline };
  }

  #show() {
    const { board, mark, opponent } = this.#game;
    const { victory, defeat, draw } = this.#score;
    const note = (wins) => count(wins, "win") + (draw ? `, ${count(draw, "draw")}` : "");
    const players = [
      { name: this.#hello.my_name, mark, toMove: this.#state === "play", note: note(victory) },
      {
        name: opponent ?? "Nobody yet",
        mark: mark === "X" ? "O" : "X",
        toMove: this.#state === "opponent",
        note: note(defeat),
      },
    ];
    this.#status.show(this.#news());
    this.#board.show({ board, players, active: this.#state === "play" });
    const alone = opponent === null || this.#note !== null;
    const inviting = this.#state === "waiting" && alone && !this.#hello.opponent;
    fillFrom(this.#invitation, inviting, () => inviting && invitation());
  }
}

function secretWord() {
  return Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

export async function show(main, { site, query }) {
  requireServer(site, "tictactoe");
  const name = await playerName(
    main,
    query.has("room") ? "You are invited to tic-tac-toe" : "Tic-tac-toe",
  );
  const room = query.has("invite") ? secretWord() : query.get("room");
  if (query.has("invite")) history.replaceState(null, "", `/tictactoe?room=${room}`);
  new Table(main, {
    my_name: name,
    opponent: query.get("bot") ?? undefined,
    room: room ?? undefined,
  });
}
