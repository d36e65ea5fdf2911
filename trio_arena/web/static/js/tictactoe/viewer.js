import { Board, EMPTY } from "./board.js";

export class Viewer {
  #board = new Board();
  #game;
  element = this.#board.element;
  narrow = true;

  constructor(game) {
    this.#game = game;
  }

  showLive({ view, turn }) {
    this.#show(view.board, turn);
  }

  describe({ action }) {
    return `marked line ${action.line}, column ${action.column}`;
  }

  showPosition(position) {
    const { moves } = this.#game;
    this.#show(moves[position - 1]?.board ?? EMPTY, moves[position]?.seat);
  }

  #show(board, turn) {
    const players = this.#game.players.map((name, seat) => {
      return {
        name,
        mark: "XO"[seat],
        toMove: seat === turn,
        note: seat ? "Moves second" : "Moves first",
      };
    });
    this.#board.show({ board, players });
  }
}
