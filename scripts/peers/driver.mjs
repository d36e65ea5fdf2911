// Drives any of the servers: node driver.mjs PROTOCOL PORT TABLES
//
// It is in Node so that it outruns every server. It seats the tables and prints "ready". Then each
// line on stdin, "SECONDS RATE", plays for that long (flat out for a rate of 0) and prints the
// number of moves. A move counts once both players have heard of it.

import net from "node:net";
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";
import { io } from "socket.io-client";
import WebSocket from "ws";

const [protocol, port, count] = process.argv.slice(2);
const DRAW = [0, 1, 2, 4, 3, 5, 7, 6, 8];
const FLEET = [5, 4, 4, 3, 3, 3, 2, 2, 2, 2];

class Inbox {
  messages = [];
  put = (message) => {
    this.messages.push(message);
    this.wake?.();
  };
  async take(check = () => true) {
    while (!this.messages.length) await new Promise((wake) => (this.wake = wake));
    const message = this.messages.shift();
    if (!check(message)) throw new Error(`unexpected ${JSON.stringify(message)}`);
    return message;
  }
}

// Each protocol is a generator for one table, which yields once seated and then after each move.

async function* tictactoe(room) {
  const hear = (player, status) => player.take((message) => message.status === status);
  let players = [];
  for (const my_name of ["one", "other"]) {
    const player = new Inbox();
    const socket = net.connect({ port, host: "127.0.0.1", noDelay: true });
    readline.createInterface(socket).on("line", (line) => player.put(JSON.parse(line)));
    player.send = (message) => socket.write(JSON.stringify(message) + "\n");
    player.send({ my_name, room: `${process.pid}-${room}` });
    await hear(player, "waiting");
    players.push(player);
  }
  for (;;) {
    await hear(players[0], "matched");
    if ((await hear(players[1], "matched")).mark === "X") players = players.reverse();
    for (const [turn, cell] of DRAW.entries()) {
      await hear(players[turn % 2], "play");
      await hear(players[1 - (turn % 2)], "opponent");
      yield;
      players[turn % 2].send({ line: Math.floor(cell / 3) + 1, column: (cell % 3) + 1 });
    }
    for (const player of players) await hear(player, "draw");
    for (const player of players) player.send({ continue: "y" });
  }
}

async function registered() {
  const player = new Inbox();
  const socket = new WebSocket(`ws://127.0.0.1:${port}/ws`);
  socket.on("message", (data) => player.put(JSON.parse(data)));
  player.send = (action, args) => socket.send(JSON.stringify({ action, args }));
  player.hear = (action) => player.take((message) => message.action === action);
  await player.hear("register");
  return player;
}

async function* rooms() {
  for (;;) {
    const players = [await registered(), await registered()];
    players[0].send("create-room");
    players[1].send("join-room", { roomId: (await players[0].hear("wait")).args.id });
    await players[1].hear("wait");
    for (const x of FLEET.keys()) {
      for (const player of players) {
        await player.hear("place");
        yield;
        player.send("place", { x, y: 0, direction: "right" });
        await player.hear("placed");
      }
    }
    // Row by row, so that First wins with J1: 203 moves a game, as with random shots.
    for (let shot = 0; shot < 183; shot++) {
      const [player, cell] = [players[shot % 2], shot >> 1];
      await player.hear("shoot");
      yield;
      player.send("shoot", { x: Math.floor(cell / 10), y: cell % 10 });
      await player.hear("shoot-outcome");
    }
    await players[0].hear("win");
    await players[1].hear("lose");
  }
}

async function* endless(players) {
  for (let turn = 0; ; turn++) {
    yield;
    players[turn % 2].move(DRAW[turn % 9], turn);
    for (const player of players) await player.take((moves) => moves === turn + 1);
  }
}

async function* boardgameio(room) {
  const players = [];
  for (const playerID of ["0", "1"]) {
    const player = new Inbox();
    const options = { transports: ["websocket"], forceNew: true };
    const socket = io(`http://127.0.0.1:${port}/tictactoe`, options);
    socket.on("sync", () => player.put(0));
    socket.on("update", (_, state) => player.put(state._stateID));
    player.move = (cell, turn) => {
      const action = { type: "MAKE_MOVE", payload: { type: "mark", args: [cell], playerID } };
      socket.emit("update", action, turn, `${process.pid}-${room}`, playerID);
    };
    socket.emit("sync", `${process.pid}-${room}`, playerID, undefined, 2);
    await player.take();
    players.push(player);
  }
  yield* endless(players);
}

async function* colyseus(kind) {
  const client = new Client(`http://127.0.0.1:${port}`);
  const first = await client.create(kind);
  const players = [first, await client.joinById(first.roomId)].map((room) => {
    const player = new Inbox();
    room.onMessage("board", (board) => player.put(board.moves));
    room.onStateChange((state) => state.moves && player.put(state.moves));
    player.move = (cell) => room.send("move", cell);
    return player;
  });
  yield* endless(players);
}

const PROTOCOLS = {
  tictactoe,
  rooms,
  boardgameio,
  "colyseus-synced": () => colyseus("synced"),
  "colyseus-plain": () => colyseus("plain"),
};

async function play(tables, seconds, rate) {
  const began = performance.now();
  const end = began + seconds * 1000;
  let [moves, slots] = [0, 0];
  const playAt = async (table) => {
    for (;;) {
      const due = rate ? began + (slots++ * 1000) / rate : performance.now();
      if (due >= end) return;
      if (rate) await sleep(due - performance.now());
      await table.next();
      moves++;
    }
  };
  await Promise.all(tables.map(playAt));
  return moves;
}

globalThis.WebSocket ??= WebSocket;
const tables = Array.from({ length: +count }, (_, room) => PROTOCOLS[protocol](room));
for (let start = 0; start < tables.length; start += 25) {
  await Promise.all(tables.slice(start, start + 25).map((table) => table.next()));
}
console.log("ready");
for await (const line of readline.createInterface(process.stdin)) {
  console.log(await play(tables, ...line.split(" ").map(Number)));
}
process.exit();
