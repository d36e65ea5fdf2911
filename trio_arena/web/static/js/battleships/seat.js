// A client of the rooms protocol. It holds what the server has said, and resumes after a drop.

import { keptInTab } from "../memory.js";
import { deadlineIn } from "../parts/status.js";
import { openSocket, serverIsBack } from "../server.js";

function shotFrom({ x, y, hit, sunk }) {
  return { row: x, column: y, result: sunk ? "sunk" : hit ? "hit" : "miss" };
}

export class Seat {
  code = null;
  opponent = null;
  opponentAway = false;
  gameId = null;
  connected = false;
  shooting = false;
  ships = [];
  shots = [];
  incoming = [];
  /** "place" or "shoot", while the server waits for us. */
  due = null;
  deadline = null;
  /** Why the last move was refused. */
  refusal = null;
  /** { action, message, fleet } once nothing more will happen. */
  end = null;

  #entry;
  #changed;
  #socket;
  #token = null;
  #sent = null;

  /** `entry` is the request that finds a room, unless this tab has a seat in the room it names. */
  constructor(entry, changed) {
    this.#entry = entry;
    this.#changed = changed;
    // After a change of network, a dead connection can look open for minutes.
    addEventListener("online", () => this.connected && this.#reconnect());
    this.#connect();
  }

  /** Answer the prompt that is due. */
  move(args) {
    [this.#sent, this.due, this.refusal] = [this.due, null, null];
    this.#socket.send({ action: this.#sent, args });
  }

  leave() {
    this.#socket.send({ action: "exit" });
    this.#socket.close();
    this.#finish("left", this.opponent ? "You resigned." : "You closed the room.");
    this.#changed();
  }

  #connect() {
    const resuming = this.code ? this.#token : keptInTab.get(`seat ${this.#entry.args.roomId}`);
    this.#socket = openSocket(`/ws/rooms?extras=1${resuming ? `&resume=${resuming}` : ""}`, {
      received: (text) => {
        this.#receive(JSON.parse(text), resuming);
        this.#changed();
      },
      closed: () => this.#reconnect(),
    });
  }

  async #reconnect() {
    this.#socket.close();
    this.connected = false;
    this.due = this.deadline = this.#sent = null;
    if (this.end) return;
    this.#changed();
    await serverIsBack();
    if (!this.end) this.#connect();
  }

  #receive(reply, resuming) {
    const { action, args, message } = reply;
    this.opponent = reply.opponent ?? this.opponent;
    this.opponentAway = reply.away ?? false;
    this.gameId = reply.game ?? this.gameId;
    if (reply.game && this.code) keptInTab.set(`game ${this.code}`, reply.game);
    switch (action) {
      case "register":
        this.connected = true;
        this.refusal = null;
        this.#token = args.id;
        if (!resuming) this.#socket.send(this.#entry);
        else if (args.id !== resuming) {
          this.gameId ??= keptInTab.get(`game ${this.#entry.args.roomId}`);
          this.#giveUp("This game is no longer on the server.");
        }
        break;
      case "state":
        this.#sitIn(args.id);
        this.shooting = args.phase === "shooting" || args.shots.length + args.incoming.length > 0;
        this.ships = args.ships;
        this.shots = args.shots.map(shotFrom);
        this.incoming = args.incoming.map(shotFrom);
        break;
      case "wait":
        if (args?.id) this.#sitIn(args.id);
        break;
      case "placed":
        this.ships.push(args);
        this.deadline = this.#sent = null;
        break;
      case "shoot-outcome":
        this.shots.push(shotFrom(args));
        this.deadline = this.#sent = null;
        break;
      case "place":
      case "shoot":
        this.due = action;
        this.deadline = deadlineIn(reply.seconds);
        this.shooting = action === "shoot";
        if (this.shooting) this.#noteIncoming(args);
        break;
      case "retry":
        this.#refused(message);
        break;
      case "win":
      case "lose":
      case "aborted":
        this.#noteIncoming(args);
        if (!reply.resumable) this.#finish(action, message, reply.fleet);
    }
  }

  #sitIn(code) {
    this.code = code;
    keptInTab.set(`seat ${code}`, this.#token);
  }

  /** After a resume, the prompt repeats a shot that `state` has already told. */
  #noteIncoming(args) {
    const last = this.incoming.at(-1);
    if (args && !(last?.row === args.x && last?.column === args.y))
      this.incoming.push(shotFrom(args));
  }

  #refused(message) {
    if (this.code) {
      [this.due, this.#sent, this.refusal] = [this.#sent ?? this.due, null, message];
    } else if (this.#entry.action === "join-random") {
      this.#entry = { ...this.#entry, action: "create-room" };
      this.#socket.send(this.#entry);
    } else {
      this.#giveUp(message);
    }
  }

  #giveUp(message) {
    this.#socket.close();
    this.#finish("refused", message);
  }

  #finish(action, message, fleet = []) {
    this.end = { action, message, fleet };
    this.due = this.deadline = null;
  }
}
