// Tic-tac-toe for the Node servers: nine cells, each "", "X" or "O".

const LINES = [
  [0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6],
];

/** Mark a cell for a seat, and clear the board if that ends the game. False if it is taken. */
exports.play = (cells, seat, cell) => {
  if (cells[cell] !== "") return false;
  const mark = "XO"[seat];
  cells[cell] = mark;
  const won = LINES.some((line) => line.every((index) => cells[index] === mark));
  if (won || !cells.includes("")) for (let index = 0; index < 9; index++) cells[index] = "";
  return true;
};
