// A Warfare game on the page: the players as targets, the scoreboard and the log.

import { fillFrom, h, setText } from "../dom.js";
import { icon } from "../parts/art.js";
import { empty } from "../parts/notice.js";

const ALIVE = "M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8M4.5 20a7.5 5 0 0 1 15 0";
const DEAD = "M6 6l12 12M18 6L6 18";
const LINES_KEPT = 200;
const SCORING =
  "A kill scores 1. Being shot costs 1, and so does shooting the dead. " +
  "The last one alive wins, whatever the scores.";

const state = ({ alive }) => (alive ? "alive" : "dead");

export function describeAction({ verb, name }) {
  return { login: "joined", leave: "left", shoot: `shot ${name}` }[verb];
}

export class Field {
  #shoot;
  /** Targets stay in the order they came, so that a kill does not move one from under a click. */
  #arrivals = new Set();
  #title = h("span", "Players");
  #targets = h("div.targets");
  #rows = h("tbody");
  #log = h("ol.log", { role: "log", "aria-label": "Log", tabindex: 0 });

  /**
   * With `shoot`, each player is a button that calls it with a name, and with whether they are
   * `alive` and the shooter is `armed`. `below` follows the log.
   */
  constructor(shoot = null, below = null) {
    this.#shoot = shoot;
    const heads = [h("th", "Player"), h("th", "Status"), h("th.number", "Score")];
    const card = (style, title, ...body) =>
      h(`section.card.list${style}`, h("header", h("h2", title)), body);
    this.element = h(
      "div.warfare",
      card(".arena", this.#title, this.#targets),
      card(
        ".scores",
        "Scoreboard",
        h("table", h("thead", h("tr", heads)), this.#rows),
        h("p.hint.scoring", SCORING),
      ),
      card(".journal", "Log", this.#log, below),
    );
  }

  /** `players` are { name, alive, score }, best first. */
  show(players, { me = null, armed = false } = {}) {
    const byName = new Map(players.map((player) => [player.name, player]));
    for (const name of byName.keys()) this.#arrivals.add(name);
    const standing = [...this.#arrivals].map((name) => byName.get(name)).filter(Boolean);
    const rivals = standing
      .filter(({ name }) => name !== me)
      .map(({ name, alive }) => ({ name, alive }));
    const nobody = me
      ? empty("Nobody else is here", "Add some bots, or send this page’s link to friends.")
      : empty("Nobody is here yet");
    setText(this.#title, armed ? "Pick a target" : "Players");
    fillFrom(this.#targets, [rivals, armed, me], () =>
      rivals.length ? rivals.map((rival) => this.#target(rival, armed)) : nobody,
    );
    const row = (player) =>
      h(
        player.name === me ? "tr.me" : "tr",
        { "data-state": state(player) },
        h("td", player.name, player.name === me && h("small", " (you)")),
        h("td", state(player)),
        h("td.number", player.score),
      );
    fillFrom(this.#rows, players, () => players.map(row));
  }

  /** Add a line to the log. `style` is ".sent" for the player's own. */
  write(text, style = "") {
    const log = this.#log;
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(h(`li${style}`, text));
    if (log.children.length > LINES_KEPT) log.firstChild.remove();
    if (atEnd) log.scrollTop = log.scrollHeight;
  }

  /** Show the log of `moves`, each { player, action }, in place of what it had. */
  recount(moves) {
    const lines = moves
      .slice(-LINES_KEPT)
      .map(({ player, action }) => `${player} ${describeAction(action)}`);
    fillFrom(this.#log, lines, () => lines.map((line) => h("li", line)));
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  #target(player, armed) {
    const { name, alive } = player;
    const face = [
      icon(alive ? ALIVE : DEAD),
      h("strong", name),
      h("small", alive && armed ? "Shoot" : state(player)),
    ];
    if (!this.#shoot) return h("div.target", { "data-state": state(player) }, face);
    const properties = {
      type: "button",
      "data-key": name,
      "data-state": state(player),
      "aria-label": alive ? `Shoot ${name}` : `${name} is dead`,
      // Not `disabled`, which would throw the keyboard's focus out of the list.
      "aria-disabled": String(!alive || !armed),
      onclick: () => this.#shoot(name, { alive, armed }),
    };
    return h("button.target", properties, face);
  }
}
