import { fill, h, link } from "../dom.js";
import { askName, playerName } from "../parts/name.js";
import { requireServer } from "../parts/notice.js";
import { StatusBar } from "../parts/status.js";
import { get, openSocket, serverIsBack } from "../server.js";
import { addBotsButton } from "../warfare/bots.js";
import { Field } from "../warfare/field.js";
import { count, sentence } from "../words.js";

const WELCOME = "you have successfully logged in";
const HEADER = "|username|status|score|";
const ROW = /^\|(\S+) \| (alive|dead) \| (-?\d+) \|$/;
const DEATH = /^\S+ is dead$/;
const WINNER = /^winner: (\S+)$/;
// The protocol tells nobody of a newcomer, so the scoreboard is asked for.
const POLL_MS = 1000;
// A scoreboard has no last line, and is taken to be whole when its rows stop coming.
const ROWS_MS = 30;

class Battle {
  #main;
  #name;
  #socket;
  #status = new StatusBar("warfare");
  #field;
  #command = h("input", {
    "aria-label": "Command",
    placeholder: "shoot NAME",
    autocomplete: "off",
    autocapitalize: "off",
  });
  #addBots = addBotsButton((text) => this.#field.write(text));
  /** "connecting", "playing" or "over". */
  #state = "connecting";
  #players = [];
  #rows = [];
  #rowTimer;
  #logsRows = false;
  #lastLine = "";
  #winner = null;
  #replay = null;

  constructor(main, name) {
    this.#main = main;
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.#command.value.trim()) this.#send(this.#command.value.trim());
      this.#command.value = "";
    };
    const form = h("form.row.command", { onsubmit }, this.#command, h("button.button", "Send"));
    this.#field = new Field((target) => this.#send(`shoot ${target}`), form);
    setInterval(() => document.hidden || this.#askForScores(), POLL_MS);
    this.#join(name);
  }

  #join(name) {
    [this.#name, this.#state, this.#lastLine] = [name, "connecting", ""];
    if (!this.#field.element.isConnected)
      fill(this.#main, this.#status.element, this.#field.element);
    this.#socket = openSocket("/ws/warfare", {
      opened: () => this.#socket.send(`login ${name}`),
      received: (line) => this.#receive(line),
      closed: () => this.#closed(),
    });
    this.#show();
  }

  #send(line) {
    this.#field.write(line, ".sent");
    this.#logsRows = line.toLowerCase() === "players";
    this.#socket.send(line);
  }

  #askForScores() {
    if (this.#state === "playing") this.#socket.send("players");
  }

  #receive(line) {
    if (line === HEADER || ROW.test(line)) return this.#receiveRow(line);
    if (line === "quit") return;
    this.#lastLine = line;
    this.#winner = line.match(WINNER)?.[1] ?? this.#winner;
    if (line === WELCOME) this.#state = "playing";
    if (line === "game finished") this.#state = "over";
    if (this.#state !== "connecting") this.#field.write(line);
    if (DEATH.test(line)) this.#askForScores();
  }

  #receiveRow(line) {
    if (this.#logsRows) this.#field.write(line);
    const [, name, status, score] = line.match(ROW) ?? [];
    this.#rows = name
      ? [...this.#rows, { name, alive: status === "alive", score: Number(score) }]
      : [];
    clearTimeout(this.#rowTimer);
    this.#rowTimer = setTimeout(() => {
      [this.#players, this.#logsRows] = [this.#rows, false];
      this.#show();
    }, ROWS_MS);
  }

  async #closed() {
    if (this.#state === "over") {
      const { games } = await get(
        `/api/games?${new URLSearchParams({ game: "warfare", player: this.#name, limit: 1 })}`,
      ).catch(() => ({ games: [] }));
      this.#replay = games[0]?.id;
      this.#show();
      this.#status.focus();
    } else if (this.#state === "connecting" && this.#lastLine) {
      this.#join(await askName(this.#main, "Warfare", sentence(this.#lastLine)));
    } else {
      this.#state = "connecting";
      this.#field.write("The connection was lost.");
      this.#show();
      await serverIsBack();
      this.#join(this.#name);
    }
  }

  #news(alive) {
    const living = this.#players.filter((player) => player.alive).length;
    if (this.#state === "connecting")
      return { headline: "Connecting", detail: "One moment.", tone: "waiting" };
    if (this.#state === "over") {
      const actions = [
        link("Play again", "/warfare", ".primary"),
        this.#replay && link("Replay", `/games/${this.#replay}`),
      ];
      if (this.#winner === this.#name)
        return {
          headline: "You win",
          detail: "You are the last one standing.",
          tone: "won",
          actions,
        };
      return {
        headline: "Game over",
        detail: this.#winner ? `${this.#winner} won.` : "Nobody won.",
        tone: "lost",
        actions,
      };
    }
    const actions = [this.#addBots];
    if (!alive)
      return {
        headline: "You are dead",
        detail: `${count(living, "player")} fight on.`,
        tone: "lost",
        actions,
      };
    if (living < 2)
      return {
        headline: "Waiting for others",
        detail: "Anyone can join at any time.",
        tone: "waiting",
        actions,
      };
    return {
      headline: "Fire at will",
      detail: `${count(living, "player")} alive. There are no turns.`,
      tone: "turn",
      actions,
    };
  }

  #show() {
    const alive = this.#players.some((player) => player.name === this.#name && player.alive);
    this.#status.show(this.#news(alive));
    this.#field.show(this.#players, { me: this.#name, armed: alive && this.#state === "playing" });
    this.#command.disabled = this.#command.form.lastChild.disabled = this.#state !== "playing";
  }
}

export async function show(main, { site }) {
  requireServer(site, "warfare");
  new Battle(main, await playerName(main, "Warfare"));
}
