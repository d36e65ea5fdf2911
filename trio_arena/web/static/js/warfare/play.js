import { button, fill, h, oneAtATime } from "../dom.js";
import { afterGame, showStop, tallyText, VERDICTS } from "../parts/ending.js";
import { askName, playerName } from "../parts/name.js";
import { StatusBar } from "../parts/status.js";
import { addressWith, KeptSeat } from "../seats.js";
import { post } from "../server.js";
import { count, sentence } from "../words.js";
import { Field } from "./field.js";
import { WarfareSeat } from "./seat.js";

// A second click on a target is ignored for this long, since shooting the dead costs a point.
const RELOAD_MS = 2000;

/** The nearest name that Warfare's lines can carry. It is for this game only. */
const fighterName = (name) => name.replace(/[\s|]+/g, "_").replace(/(qu)i(t)/gi, "$11$2");

class WarfarePage {
  #main;
  #game;
  #kept;
  #seat;
  #status;
  #field;
  #wantsBots;
  #ended = false;
  #shotAt = new Map();
  #command = h("input", {
    "aria-label": "Command",
    placeholder: "shoot NAME",
    autocomplete: "off",
    autocapitalize: "off",
  });
  #addBots = button(
    "Add bots",
    oneAtATime(() => this.#sendBots()),
    ".small",
  );

  constructor(main, game, kept, name, wantsBots) {
    [this.#main, this.#game, this.#kept, this.#wantsBots] = [main, game, kept, wantsBots];
    this.#status = new StatusBar(game);
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.#command.value.trim()) this.#send(this.#command.value.trim());
      this.#command.value = "";
    };
    const form = h("form.row.command", { onsubmit }, this.#command, h("button.button", "Send"));
    this.#field = new Field((target, facts) => this.#shoot(target, facts), form);
    this.#join(name);
  }

  #join(name) {
    fill(this.#main, this.#status.element, this.#field.element);
    this.#seat = new WarfareSeat(this.#game.socket, this.#kept, name, {
      changed: () => this.#show(),
      write: (line) => this.#field.write(line),
    });
    this.#show();
  }

  #send(line) {
    this.#field.write(line, ".sent");
    this.#seat.send(line);
  }

  #shoot(target, { alive, armed }) {
    if (!armed) return this.#field.write("You cannot shoot now.");
    if (!alive) return this.#field.write(`${target} is dead already.`);
    if (performance.now() - this.#shotAt.get(target) < RELOAD_MS) return;
    this.#shotAt.set(target, performance.now());
    this.#send(`shoot ${target}`);
  }

  #sendBots() {
    return post("/actions/warfare-bots").then(
      ({ added }) => this.#field.write(`${count(added, "bot")} joined the game.`),
      (error) => this.#field.write(error.message),
    );
  }

  get #alive() {
    const { name, players } = this.#seat;
    return players.some((player) => player.name === name && player.alive);
  }

  #leave() {
    const hasBegun = this.#seat.players.some((player) => !player.alive);
    if (this.#alive && hasBegun && !confirm("Leave, and die?")) return;
    this.#seat.leave();
    this.#kept.forget();
    location.assign("/");
  }

  #cause() {
    return this.#seat.shotBy ? `${this.#seat.shotBy} shot you. ` : "";
  }

  #ending() {
    const { name, winner, rematch } = this.#seat;
    const others = ["asked", "undecided", "gone"]
      .flatMap((answer) => rematch?.[answer].map((other) => [other, answer]) ?? [])
      .filter(([other]) => other !== name);
    const ask = () => this.#seat.send("rematch");
    const possible = rematch?.possible ?? false;
    const leave = () => this.#seat.leave();
    const after = afterGame({ you: rematch?.you, others, ask, kept: this.#kept, possible, leave });
    if (winner === name)
      return { ...VERDICTS.win, detail: "You are the last one standing.", ...after };
    const detail = `${this.#cause()}${winner ?? "Nobody"} won.`;
    return { headline: "Game over", detail, tone: "lost", ...after };
  }

  #news(alive) {
    const { state, players, about } = this.#seat;
    if (state === "over") return this.#ending();
    const living = players.filter((player) => player.alive).length;
    const actions = state === "playing" && [
      alive && !about.private && this.#addBots,
      button("Leave", () => this.#leave(), ".small"),
    ];
    const say = (headline, tone, detail) => ({ headline, tone, detail, actions: actions || [] });
    if (state === "connecting") return say("Connecting", "waiting", "One moment.");
    if (!alive) return say("You are dead", "lost", `${this.#cause()}${living} fight on.`);
    if (living > 1)
      return say("Fire at will", "turn", `${count(living, "player")} alive. There are no turns.`);
    const detail = about.private
      ? "The others have left this rematch."
      : "Anyone can join at any time.";
    return say("Waiting for others", "waiting", detail);
  }

  async #show() {
    const { state, name, players, about, lastLine } = this.#seat;
    if (["replaced", "forgotten"].includes(state))
      return showStop(this.#main, this.#kept, { why: state });
    if (state === "refused") {
      const text = `${sentence(lastLine)} The name that you give here is for this game only.`;
      return this.#join(await askName(this.#main, this.#game.title, text, name));
    }
    const alive = this.#alive;
    const wins = (about.wins ?? []).map(([who, won]) => [who === name ? "you" : who, won]);
    this.#status.show({ ...this.#news(alive), tally: tallyText(wins) });
    this.#field.show(players, { me: name, armed: alive && state === "playing" });
    this.#command.disabled = this.#command.form.lastChild.disabled = state !== "playing";
    if (state === "over") this.#shotAt.clear();
    if (state === "over" && !this.#ended) this.#status.focus();
    this.#ended = state === "over";
    // Not before the login, or the bots could finish a game before the visitor is in it.
    if (state === "playing" && this.#wantsBots) {
      this.#wantsBots = false;
      if (alive && !about.private) this.#sendBots();
    }
  }
}

export async function show(main, { game, query }) {
  const name = fighterName(await playerName(main, game, query));
  history.replaceState(history.state, "", addressWith({ bots: null }));
  new WarfarePage(main, game, await KeptSeat.find(game, query), name, query.has("bots"));
}
