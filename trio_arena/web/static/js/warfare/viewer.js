import { describeAction, Field } from "./field.js";

export class Viewer {
  #field = new Field();
  #game;
  element = this.#field.element;

  constructor(game) {
    this.#game = game;
  }

  showLive({ view, latest }) {
    this.#field.show(view.players);
    this.#field.recount(latest);
  }

  describe({ action }) {
    return describeAction(action);
  }

  showPosition(position) {
    const moves = this.#game.moves
      .slice(0, position)
      .map((move) => ({ ...move, player: this.#game.players[move.seat] }));
    const fighters = new Map();
    for (const { player, changed, removed } of moves) {
      for (const fighter of changed) fighters.set(fighter.name, fighter);
      if (removed) fighters.delete(player);
    }
    this.#field.show([...fighters.values()].sort((a, b) => b.score - a.score));
    this.#field.recount(moves);
  }
}
