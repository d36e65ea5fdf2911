import { h, setText } from "../dom.js";
import { get } from "../server.js";
import { namesOf } from "../words.js";
import { describeShot, legend, Sea } from "./sea.js";

export class Viewer {
  hasSeats = true;
  overview = "Both players";
  #rules;
  #seas;
  #game;
  #position;
  #asking = false;
  #heat = h("input", {
    type: "checkbox",
    role: "switch",
    onchange: () => {
      const atEnd = this.#position === this.#game.moves.length;
      if (this.#heat.checked && atEnd) this.rewind();
      else this.#shade();
    },
  });
  #about = h("p.hint", { role: "status" });

  constructor(game, site) {
    this.#game = game;
    this.#rules = site.battleships[game.game];
    this.#seas = [new Sea(this.#rules), new Sea(this.#rules)];
    const heat = h("div.heat", h("label.switch", this.#heat, "Heat map"), this.#about);
    this.element = h(
      "div",
      game.moves && heat,
      h(
        "div.seas",
        this.#seas.map((sea) => sea.element),
      ),
      legend(
        game.moves &&
          h("li", h("span.cell.hottest", { "--heat": 1 }), "Where the best bot would fire"),
      ),
    );
    // Placing the ships is not worth stepping through.
    this.firstPosition = game.moves?.filter((move) => !move.shot).length;
  }

  showLive({ players, turn, view }) {
    this.#seas.forEach((sea, seat) => {
      sea.show({
        title: namesOf(players)[seat],
        shots: view.boards[seat].shots,
        active: !view.placing && turn !== seat,
      });
    });
  }

  phase({ view }) {
    return view.placing && "the fleets are being laid out";
  }

  describe({ shot }) {
    return `fired at ${describeShot(this.#rules, shot)}`;
  }

  showPosition(position, side) {
    const { moves, players, fleets } = this.#game;
    this.#position = position;
    this.#seas.forEach((sea, seat) => {
      const shots = moves.slice(0, position).filter((move) => move.shot && move.seat !== seat);
      const active = moves[position]?.seat === 1 - seat;
      sea.show({
        title: namesOf(players)[seat],
        shots: shots.map((move) => move.shot),
        ships: side === 1 - seat ? [] : fleets[seat],
        active,
      });
    });
    this.#shade();
  }

  /** One request at a time, however fast the slider moves. The last position always gets its turn. */
  async #shade() {
    const { id, moves, players } = this.#game;
    const position = this.#position;
    const wanted = () => this.#heat.checked && moves[this.#position];
    if (!wanted()) {
      for (const sea of this.#seas) sea.shade(null);
      return setText(
        this.#about,
        this.#heat.checked
          ? "No shot follows this one."
          : "See where the best bot would fire next.",
      );
    }
    if (this.#asking) return;
    this.#asking = true;
    const answer = await get(`/api/games/${id}/heat?move=${position}`).catch((error) => ({
      error,
    }));
    this.#asking = false;
    if (position !== this.#position || !wanted()) return this.#shade();
    this.#seas.forEach((sea, seat) => sea.shade(answer.seat === 1 - seat ? answer.heat : null));
    setText(
      this.#about,
      answer.error?.message ??
        `Where the best bot would fire for ${namesOf(players)[answer.seat]}.`,
    );
  }
}
