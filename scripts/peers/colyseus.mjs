// A minimal tic-tac-toe on Colyseus, as a room with state sync and as one with plain messages.
// One room goes on from game to game.

import { Room, Server } from "@colyseus/core";
import { schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import rules from "./rules.cjs";

const State = schema({ cells: ["string"], moves: "uint32" });

class Table extends Room {
  maxClients = 2;

  onCreate() {
    // Each move is sent at once. With a rate of null, every room would still tick at 60 Hz.
    this.patchRate = 3_600_000;
    const board = this.newBoard();
    this.onMessage("move", (client, cell) => {
      const seat = board.moves % 2;
      if (this.clients[seat] !== client || !rules.play(board.cells, seat, cell)) return;
      board.moves++;
      this.publish(board);
    });
  }
}

class Synced extends Table {
  newBoard() {
    this.state = new State({ moves: 0 });
    this.state.cells.push(...Array(9).fill(""));
    return this.state;
  }

  publish() {
    this.broadcastPatch();
  }
}

class Plain extends Table {
  newBoard() {
    return { cells: Array(9).fill(""), moves: 0 };
  }

  publish(board) {
    this.broadcast("board", board);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("synced", Synced);
server.define("plain", Plain);
await server.listen(0, "127.0.0.1");
console.error(`listening on 127.0.0.1:${transport.server.address().port}`);
