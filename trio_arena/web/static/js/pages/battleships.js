import { Dock } from "../battleships/dock.js";
import { cellsOf, shuffled } from "../battleships/fleet.js";
import { describeShot, legend, Sea } from "../battleships/sea.js";
import { Seat } from "../battleships/seat.js";
import { button, fill, fillFrom, h, link } from "../dom.js";
import { keptInTab } from "../memory.js";
import { playerName } from "../parts/name.js";
import { notice, requireServer } from "../parts/notice.js";
import { invitation } from "../parts/share.js";
import { StatusBar } from "../parts/status.js";

const GAME = "battleships-rooms";
const ENDINGS = {
  win: { headline: "You win", tone: "won" },
  lose: { headline: "You lose", tone: "lost" },
  left: { headline: "Game over", tone: "plain" },
  aborted: { headline: "Game stopped", tone: "plain" },
};

function entryFor(query, name) {
  const roomId = query.get("room")?.trim().toUpperCase();
  if (roomId) return { action: "join-room", args: { roomId, name } };
  if (query.has("bot")) return { action: "create-room", args: { bot: query.get("bot"), name } };
  if (query.has("invite")) return { action: "create-room", args: { private: true, name } };
  return { action: "join-random", args: { name } };
}

class Table {
  #main;
  #rules;
  #seat;
  #code = null;
  /** What must outlast a reload: the layout, and the address that starts a game like this one. */
  #plan;
  #status = new StatusBar(GAME);
  #invitation = h("div");
  #stage = h("div");
  #dock;
  #theirs;
  #ours;
  #ended = false;

  constructor(main, rules, entry) {
    const { roomId } = entry.args;
    const again = roomId ? "/" : `/battleships${location.search}`;
    this.#main = main;
    this.#rules = rules;
    this.#plan = keptInTab.get(`plan ${roomId}`) ?? {
      fleet: shuffled(rules.fleet),
      ready: false,
      again,
    };
    this.#dock = new Dock(rules, this.#plan, (plan) => this.#replan(plan), this.#invitation);
    this.#theirs = new Sea(rules, (x, y) => this.#fire(x, y));
    this.#ours = new Sea(rules);
    this.#seat = new Seat(entry, () => this.#update());
    fill(main, this.#status.element, this.#stage);
    this.#update();
  }

  #replan(plan) {
    this.#plan = plan;
    this.#seat.refusal = null;
    this.#update();
  }

  #fire(x, y) {
    if (this.#seat.due !== "shoot") return;
    this.#seat.move({ x, y });
    this.#update();
  }

  #update() {
    const seat = this.#seat;
    if (seat.end?.action === "refused") {
      if (seat.gameId) return location.replace(`/games/${seat.gameId}`);
      return fill(this.#main, notice("No game to play", seat.end.message));
    }
    if (seat.code !== this.#code) {
      this.#code = seat.code;
      history.replaceState(null, "", `/battleships?room=${seat.code}`);
    }
    if (seat.due === "place" && seat.refusal) this.#plan.ready = false;
    if (seat.due === "place" && this.#plan.ready) seat.move(this.#plan.fleet[seat.ships.length]);
    if (seat.code) keptInTab.set(`plan ${seat.code}`, this.#plan);
    this.#status.show({ deadline: seat.deadline, actions: this.#actions(), ...this.#news() });
    const inviting = seat.code && !seat.opponent && !seat.end;
    fillFrom(this.#invitation, inviting, () =>
      inviting ? invitation(`The room’s code is ${seat.code}.`) : null,
    );
    this.#showBoards();
  }

  #showBoards() {
    const seat = this.#seat;
    const placing = !seat.end && seat.ships.length < this.#rules.fleet.length;
    const before = this.#stage.firstChild;
    fillFrom(this.#stage, placing, () =>
      placing
        ? this.#dock.element
        : [h("div.seas.playing", this.#theirs.element, this.#ours.element), legend()],
    );
    this.#dock.show(this.#plan, seat.ships.length);
    this.#theirs.show({
      title: seat.opponent ?? "Opponent",
      shots: seat.shots,
      ships: seat.end?.fleet.map(cellsOf),
      active: seat.due === "shoot",
    });
    this.#ours.show({ title: "Your fleet", shots: seat.incoming, ships: seat.ships.map(cellsOf) });
    if (this.#stage.firstChild !== before) (placing ? this.#dock : this.#theirs).focus();
    if (seat.end && !this.#ended) this.#status.focus();
    this.#ended = seat.end !== null;
  }

  #news() {
    const {
      connected,
      code,
      due,
      end,
      incoming,
      opponent,
      opponentAway,
      refusal,
      shooting,
      shots,
    } = this.#seat;
    const waiting = (headline, detail) => ({ headline, detail, tone: "waiting" });
    if (end)
      return { ...ENDINGS[end.action], detail: end.message.replace(/ ?You (win!|lose\.)$/, "") };
    if (!connected || !code) return waiting(code ? "Reconnecting" : "Connecting", "One moment.");
    const away = opponentAway && `${opponent} lost the connection, and may come back.`;
    if (shooting || this.#seat.ships.length === this.#rules.fleet.length) {
      const told = [
        ["You", shots.at(-1)],
        [opponent, incoming.at(-1)],
      ]
        .filter(([, shot]) => shot)
        .map(([who, shot]) => `${who}: ${describeShot(this.#rules, shot)}.`);
      const detail = refusal || away || told.join(" ");
      if (due)
        return { headline: "Your turn", tone: "turn", detail: detail || "Pick a cell to fire at." };
      return waiting("Their turn", detail || `Waiting for ${opponent}.`);
    }
    if (!this.#plan.ready) {
      const against = opponent ? `You are playing ${opponent}.` : "Your opponent has not come yet.";
      return { headline: "Lay out your fleet", tone: "turn", detail: refusal || away || against };
    }
    if (!opponent) return waiting("Waiting for an opponent", "Your fleet is ready.");
    return waiting("Your fleet is ready", away || `Waiting for ${opponent} to lay out theirs.`);
  }

  #actions() {
    const seat = this.#seat;
    if (seat.end) {
      return [
        link("Play again", this.#plan.again, ".primary"),
        seat.gameId && link("Replay", `/games/${seat.gameId}`),
      ];
    }
    const leave = () => {
      if (!seat.opponent) {
        seat.leave();
        location.assign("/");
      } else if (confirm("Resign, and lose this game?")) seat.leave();
    };
    return [seat.connected && button(seat.opponent ? "Resign" : "Leave", leave, ".small")];
  }
}

export async function show(main, { site, query }) {
  requireServer(site, "rooms");
  const name = await playerName(
    main,
    query.has("room") ? "You are invited to Battleships" : "Battleships",
  );
  new Table(main, site.battleships[GAME], entryFor(query, name));
}
