#!/usr/bin/env node
// A bot to copy, which plays every game. It needs nothing but Node.js.
//
//     trio-arena match battleships-classic "cmd:node bots/starter.js" random
//
// It picks from `legal`, except in tic-tac-toe and Battleships, where it shows how to read a view.
// Stdout is for answers only. Log with console.error.
"use strict";

const readline = require("readline");

const FLEETS = {
  "battleships-p2p": [4, 3, 3, 2, 2, 2, 1, 1, 1, 1],
  "battleships-rooms": [5, 4, 4, 3, 3, 3, 2, 2, 2, 2],
  "battleships-classic": [5, 4, 3, 3, 2],
};
const SIZE = 10;

let game;
let dice;

// A whole number from 0 to count - 1. Math.random takes no seed, so a match would not repeat.
function below(count) {
  dice = (Math.imul(dice, 1664525) + 1013904223) >>> 0;
  return Math.floor((dice / 2 ** 32) * count);
}

const choose = (items) => items[below(items.length)];
const range = (count) => [...Array(count).keys()];
const cells = (size) => range(size).flatMap((r) => range(size).map((c) => [r, c]));

// Tic-tac-toe: take any free cell.
function mark(view) {
  const [row, column] = choose(cells(3).filter(([r, c]) => !view.board[r][c]));
  return { line: row + 1, column: column + 1 };
}

// Battleships: lay straight ships at random. Only the p2p rules forbid them to touch.
function place() {
  const gap = game === "battleships-p2p" ? 1 : 0;
  for (;;) {
    const ships = [];
    const isClear = ([r, c]) =>
      ships.flat().every(([y, x]) => Math.max(Math.abs(r - y), Math.abs(c - x)) > gap);
    // Then start again, as the last ship may have no room left.
    for (let tries = 0; tries < 200; tries++) {
      const length = FLEETS[game][ships.length];
      const [across, along, upright] = [below(SIZE), below(SIZE - length + 1), below(2)];
      const ship = range(length).map((i) => (upright ? [along + i, across] : [across, along + i]));
      if (ship.every(isClear)) ships.push(ship);
      if (ships.length === FLEETS[game].length) return { ships };
    }
  }
}

// Battleships: fire beside a hit if that is possible, and otherwise anywhere new.
function shoot(view) {
  const tried = new Set(view.shots.map((shot) => shot.row * SIZE + shot.column));
  const hits = view.shots.filter((shot) => shot.result === "hit");
  const free = cells(SIZE).filter(([r, c]) => !tried.has(r * SIZE + c));
  const near = free.filter(([r, c]) =>
    hits.some((hit) => Math.abs(hit.row - r) + Math.abs(hit.column - c) === 1),
  );
  const [row, column] = choose(near.length ? near : free);
  return { row, column };
}

function move(turn) {
  if (game === "tictactoe") return mark(turn.view);
  if (Object.keys(FLEETS).includes(game)) return shoot(turn.view);
  return choose(turn.legal);
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "start") {
    game = message.game;
    dice = message.seed;
  } else if (message.type === "place") {
    console.log(JSON.stringify(place()));
  } else if (message.type === "turn") {
    console.log(JSON.stringify(move(message)));
  }
});
