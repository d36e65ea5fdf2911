// A minimal tic-tac-toe on boardgame.io. One match goes on from game to game.

const { INVALID_MOVE } = require("boardgame.io/core");
const { Origins, Server } = require("boardgame.io/server");
const { play } = require("./rules.cjs");

const game = {
  name: "tictactoe",
  setup: () => ({ cells: Array(9).fill("") }),
  turn: { minMoves: 1, maxMoves: 1 },
  disableUndo: true,
  moves: {
    mark: ({ G, playerID }, cell) => (play(G.cells, +playerID, cell) ? undefined : INVALID_MOVE),
  },
};

// Its own `run` cannot bind to loopback alone.
const { app } = Server({ games: [game], origins: [Origins.LOCALHOST] });
const listener = app.listen(0, "127.0.0.1", () =>
  console.error(`listening on 127.0.0.1:${listener.address().port}`),
);
