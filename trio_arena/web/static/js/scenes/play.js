// Playing any game by its scenes.

import { button, fill, fillFrom, h, setText } from "../dom.js";
import { HostedSeat } from "../hosted.js";
import {
  afterGame,
  heldNews,
  leaveButton,
  scoreTally,
  showStop,
  tallyText,
  VERDICTS,
} from "../parts/ending.js";
import { playerName } from "../parts/name.js";
import { invitation } from "../parts/share.js";
import { StatusBar } from "../parts/status.js";
import { KeptSeat } from "../seats.js";
import { awayNote, count, listed, namesOf, ordinal, outcome } from "../words.js";
import { optionsText } from "./options.js";
import { Players, seatNote } from "./players.js";
import { SceneView } from "./scene.js";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** What the scene calls an action, if it has a button. */
function labelOf(action, scene) {
  const things = scene.flatMap((part) => part.items ?? []);
  return things.find((thing) => thing.type === "button" && same(thing.action, action))?.text;
}

function tallyOf({ tally, stakes, seat }, names) {
  const named = (numbers) => numbers.map((each, at) => [at === seat ? "you" : names[at], each]);
  const wins = tallyText(named(tally.wins), tally.draws);
  return wins && stakes ? scoreTally(named(stakes.sums), stakes.unit) : wins;
}

class ScenePage {
  #main;
  #game;
  #kept;
  #seat;
  #status;
  #ended = false;
  /** The choices for the coming steps, made while only a bot or the network was waited for. */
  #ahead = [];
  /** Why the last press did nothing, and the `move_count` that this holds for. */
  #hint = {};
  #invitation = h("div");
  #players = new Players();
  #scene = new SceneView(
    (action) => this.#choose(action),
    (kind) => this.#explain(kind),
  );
  #about = h("p.hint.centred.about");

  constructor(main, game, kept, name, query) {
    [this.#main, this.#game, this.#kept] = [main, game, kept];
    this.#status = new StatusBar(game);
    const table = h("section.card.table", this.#players.element, this.#scene.element);
    fill(main, h("div.narrow", this.#status.element, this.#invitation, table, this.#about));
    this.#seat = new HostedSeat(game, kept, name, query, () => this.#show());
    this.#show();
  }

  /** Where seats move at once, a person may be quicker than the bots, and loses no press by that. */
  get #takesChoicesAhead() {
    const { state, connected, pending } = this.#seat;
    const isBot = (at) => at === state.seat || state.players[at].name.endsWith("(bot)");
    return connected && state.at_once && pending != null && state.due.every(isBot);
  }

  #choose(action) {
    this.#hint = {};
    this.#ahead.push(action);
    this.#show();
  }

  #explain(kind) {
    const { state, connected, isDue, pending } = this.#seat;
    if (!connected) return;
    const illegal =
      kind === "square" ? "You cannot play that square." : "You cannot choose that now.";
    const early = pending ? "You have chosen already." : "It is not your turn.";
    this.#hint = { text: isDue || this.#takesChoicesAhead ? illegal : early, at: state.move_count };
    this.#show();
  }

  #playChoice() {
    const { state, isDue } = this.#seat;
    if (isDue && this.#ahead.length) {
      const action = this.#ahead.shift();
      if (!state.legal.length || state.legal.some((each) => same(each, action)))
        this.#seat.move(action);
      else this.#hint = { text: "Your next choice is no longer open.", at: state.move_count };
    }
    if (!this.#takesChoicesAhead) this.#ahead = [];
  }

  #show() {
    if (this.#seat.stop) return showStop(this.#main, this.#kept, this.#seat.stop);
    if (this.#seat.state) this.#playChoice();
    const { state, connected, isDue } = this.#seat;
    const connecting = { headline: state ? "Reconnecting" : "Connecting", detail: "One moment." };
    if (!state) return this.#status.show({ ...connecting, tone: "waiting" });
    const names = namesOf(state.players.map(({ name }) => name));
    this.#status.show({
      tone: "waiting",
      tally: tallyOf(state, names),
      ...(connected || state.result ? this.#news(state, names) : connecting),
    });
    const shown = names.map((name, at) => name + (at === state.seat ? " (you)" : ""));
    const player = (_, at) => {
      if (!state.players[at]) return {};
      const now = { due: state.due.includes(at), out: state.out.includes(at) };
      const end = { result: state.result, unit: this.#game.score_unit };
      return { name: shown[at], ...seatNote(at, { ...state.players[at], ...now, ...end }) };
    };
    this.#players.show(Array.from({ length: state.seats }, player), state.scene);
    this.#scene.show(state.scene, {
      due: isDue || this.#takesChoicesAhead,
      legal: isDue ? state.legal : [],
      over: Boolean(state.result),
      names: shown,
      chosen: this.#seat.pending,
    });
    const seated = state.players.length < state.seats && !state.result ? state.players.length : 0;
    fillFrom(this.#invitation, seated, () => seated > 0 && invitation(seated, state.code));
    setText(this.#about, `${this.#game.blurb} ${optionsText(state.options)}`.trim());
    if (state.result && !this.#ended) this.#status.focus();
    this.#ended = Boolean(state.result);
    if (isDue && !document.activeElement.matches("a, input, .status button")) this.#scene.focus();
  }

  #news(state, names) {
    const seat = this.#seat;
    if (state.result) return this.#ending(state, names, () => seat.request("rematch"));
    if (state.phase === "waiting") return this.#waiting(state, names);
    const leave = (resigns) => [leaveButton(resigns, this.#kept, () => seat.leave(), state.stakes)];
    const watching = { detail: "The others play on.", tone: "lost", actions: leave(false) };
    const { forfeit } = state.players[state.seat];
    if (forfeit)
      return { headline: forfeit === "resigned" ? "You resigned" : "You forfeited", ...watching };
    if (state.out.includes(state.seat)) return { headline: "You are out", ...watching };
    const isMissed = (_, at) =>
      state.players[at].away && !state.players[at].forfeit && !state.out.includes(at);
    const away = names.filter(isMissed);
    const hint = this.#hint.at === state.move_count ? this.#hint.text : null;
    const trouble = seat.refusal ?? hint ?? (away[0] && awayNote(listed(away)));
    const others = state.due.filter((at) => at !== state.seat).map((at) => names[at]);
    const shared = { deadline: seat.deadline, actions: leave(true) };
    if (seat.isDue) {
      const detail = state.at_once ? "Everyone chooses at once." : "Choose your move.";
      return { ...shared, headline: "Your turn", tone: "turn", detail: trouble || detail };
    }
    const waiting = others.length ? `Waiting for ${listed(others)}.` : "One moment.";
    if (!state.at_once || seat.pending == null)
      return { ...shared, headline: "Their turn", detail: trouble || waiting };
    const [chosen, ...next] = [seat.pending, ...this.#ahead].map((each) =>
      labelOf(each, state.scene),
    );
    const detail = next.length ? `Then ${next.map((label) => label ?? "…").join(", ")}.` : waiting;
    const headline = chosen ? `You chose ${chosen}` : "You have chosen";
    return { ...shared, headline, detail: trouble || detail };
  }

  #waiting({ players, seats, seat, private: isPrivate }, names) {
    const away = names.filter((_, at) => players[at].away && at !== seat);
    const missing = seats - players.length;
    const actions = [leaveButton(false, this.#kept, () => this.#seat.leave())];
    // In a public room, bots also take the seats of those who are away.
    const free = isPrivate ? (away.length ? 0 : missing) : missing + away.length;
    if (free > 0 && players.slice(0, seat).every((player) => player.away)) {
      const fill = () => this.#seat.request("fill");
      actions.unshift(button(free > 1 ? "Fill with bots" : "Add a bot", fill, ".small"));
    }
    if (missing === 0) return { ...heldNews(away), actions };
    const headline =
      seats > 2 ? `Waiting for ${count(missing, "more player")}` : "Waiting for an opponent";
    const detail = this.#seat.refusal ?? "The game starts when everyone is here.";
    return { headline, detail, actions };
  }

  #ending({ result, seat, seats, stakes }, names, ask) {
    const answerOf = (at) => this.#seat.answerOf(at);
    const others = names.map((name, at) => [name, answerOf(at)]).toSpliced(seat, 1);
    const verdict = { ...VERDICTS[result.aborted ? "aborted" : result.verdict] };
    if (seats > 2 && verdict.tone === "lost")
      verdict.headline = `You came ${ordinal(result.places[seat])}`;
    return {
      ...verdict,
      detail: this.#seat.refusal ?? `${outcome(this.#seat.ending, stakes?.unit)}.`,
      ...afterGame({ you: answerOf(seat), others, ask, kept: this.#kept }),
    };
  }
}

export async function show(main, { game, query }) {
  const name = await playerName(main, game, query);
  new ScenePage(main, game, await KeptSeat.find(game, query), name, query);
}
