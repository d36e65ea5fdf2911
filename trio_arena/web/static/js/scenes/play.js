// Playing any game by its scenes.

import { button, fill, fillFrom, h, setText } from "../dom.js";
import { HostedSeat } from "../hosted.js";
import { afterGame, leaveButton, showStop, tallyText, VERDICTS } from "../parts/ending.js";
import { playerName } from "../parts/name.js";
import { invitation } from "../parts/share.js";
import { StatusBar } from "../parts/status.js";
import { KeptSeat } from "../seats.js";
import { awayNote, count, listed, namesOf, ordinal, outcome } from "../words.js";
import { optionsText } from "./options.js";
import { Players, seatNote } from "./players.js";
import { SceneView } from "./scene.js";

class ScenePage {
  #main;
  #game;
  #kept;
  #seat;
  #status;
  #ended = false;
  #invitation = h("div");
  #players = new Players();
  #scene = new SceneView((action) => {
    this.#seat.move(action);
    this.#show();
  });
  #about = h("p.hint.centred.about");

  constructor(main, game, kept, name, query) {
    [this.#main, this.#game, this.#kept] = [main, game, kept];
    this.#status = new StatusBar(game);
    const table = h("section.card.table", this.#players.element, this.#scene.element);
    fill(main, h("div.narrow", this.#status.element, this.#invitation, table, this.#about));
    this.#seat = new HostedSeat(game, kept, name, query, () => this.#show());
    this.#show();
  }

  #show() {
    const { state, stop, connected, isDue } = this.#seat;
    if (stop) return showStop(this.#main, this.#kept, stop);
    const connecting = { headline: state ? "Reconnecting" : "Connecting", detail: "One moment." };
    if (!state) return this.#status.show({ ...connecting, tone: "waiting" });
    const names = namesOf(state.players.map(({ name }) => name));
    const wins = state.tally?.wins.map((won, at) => [at === state.seat ? "you" : names[at], won]);
    this.#status.show({
      tone: "waiting",
      tally: wins && tallyText(wins, state.tally.draws),
      ...(connected || state.result ? this.#news(state, names) : connecting),
    });
    const player = (_, at) => {
      if (!state.players[at]) return {};
      const facts = { ...state.players[at], result: state.result, due: state.due.includes(at) };
      return { name: names[at] + (at === state.seat ? " (you)" : ""), ...seatNote(at, facts) };
    };
    this.#players.show(Array.from({ length: state.seats }, player));
    this.#scene.show(state.scene ?? [], {
      due: isDue,
      legal: state.legal,
      over: Boolean(state.result),
    });
    const seated = state.phase === "waiting" ? state.players.length : 0;
    fillFrom(this.#invitation, seated, () => seated > 0 && invitation(seated, state.code));
    setText(this.#about, `${this.#game.blurb} ${optionsText(state.options)}`.trim());
    if (state.result && !this.#ended) this.#status.focus();
    this.#ended = Boolean(state.result);
    if (isDue && !document.activeElement.matches("a, input, .status button")) this.#scene.focus();
  }

  #news(state, names) {
    const seat = this.#seat;
    const send = (type) => () => seat.request(type);
    if (state.result) return this.#ending(state, names, send("rematch"));
    const waiting = state.phase === "waiting";
    const actions = [leaveButton(!waiting, this.#kept, () => seat.leave())];
    if (waiting) {
      const missing = state.seats - state.players.length;
      if (state.seat === 0)
        actions.unshift(
          button(missing > 1 ? "Fill with bots" : "Add a bot", send("fill"), ".small"),
        );
      const headline =
        state.seats > 2
          ? `Waiting for ${count(missing, "more player")}`
          : "Waiting for an opponent";
      return {
        headline,
        detail: seat.refusal ?? "The game starts when every seat is taken.",
        actions,
      };
    }
    if (state.players[state.seat].forfeit)
      return { headline: "You forfeited", detail: "The others play on.", tone: "lost" };
    const away = names.filter((_, at) => state.players[at].away && !state.players[at].forfeit);
    const trouble = seat.refusal ?? (away[0] && awayNote(listed(away)));
    const others = state.due.filter((at) => at !== state.seat).map((at) => names[at]);
    const shared = { deadline: seat.deadline, actions };
    if (seat.isDue) {
      const detail = others.length ? "Everyone chooses at once." : "Choose your move.";
      return { ...shared, headline: "Your turn", tone: "turn", detail: trouble || detail };
    }
    const detail = others.length ? `Waiting for ${listed(others)}.` : "One moment.";
    return { ...shared, headline: "Their turn", detail: trouble || detail };
  }

  #ending({ result, seat, seats }, names, ask) {
    const answerOf = (at) => this.#seat.answerOf(at);
    const others = names.map((name, at) => [name, answerOf(at)]).toSpliced(seat, 1);
    const verdict = { ...VERDICTS[result.aborted ? "aborted" : result.verdict] };
    if (seats > 2 && verdict.tone === "lost")
      verdict.headline = `You came ${ordinal(result.places[seat])}`;
    return {
      ...verdict,
      detail: this.#seat.refusal ?? `${outcome({ players: names, result })}.`,
      ...afterGame({ you: answerOf(seat), others, ask, kept: this.#kept }),
    };
  }
}

export async function show(main, { game, query }) {
  const name = await playerName(main, game, query);
  new ScenePage(main, game, await KeptSeat.find(game, query), name, query);
}
