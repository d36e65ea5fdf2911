// The seats that this browser holds, each under the address of its page.
//
// Any tab that opens that address takes the seat. `?player=2` makes it another address, and so
// another person, which is how two tabs play each other.

import { memory } from "./memory.js";
import { get, post } from "./server.js";

const KEPT_MS = 24 * 3600 * 1000;
// The wait before a hidden page is reported, so that a reload is not taken for stepping away.
const HIDDEN_MS = 200;

const keyOf = (address) => `seat ${address}`;

/** This page's address, with `changes` to its parameters. A null removes one. */
export function addressWith(changes = {}, search = location.search) {
  const query = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) query.delete(name);
    else query.set(name, value);
  }
  query.sort();
  return location.pathname + (query.size ? `?${query}` : "");
}

/** The seats whose games go on, each with the server's `status` and `due`. */
export async function seatsInPlay(wanted = () => true) {
  const found = [];
  for (const seat of memory.all("seat ")) {
    if (!(Date.now() - seat.saved < KEPT_MS)) memory.forget(keyOf(seat.address));
    else if (!seat.over && wanted(seat)) {
      const news = await get("/api/seat", { "X-Seat-Token": seat.token }).catch(() => null);
      if (news?.status === "over") memory.set(keyOf(seat.address), { ...seat, over: true });
      else if (news) found.push({ ...seat, ...news });
    }
  }
  return found;
}

/** The seat of this page. `token` is null until the server gives one. */
export class KeptSeat {
  token = null;
  /** The id of its latest game. */
  id = null;
  /** The address that starts a new game like this one. */
  again;
  #told = Promise.resolve();

  constructor() {
    document.addEventListener("visibilitychange", () => this.#tellIfLooking());
  }

  /** An invitation's game does not begin while its host is in another tab or app. */
  #tellIfLooking() {
    const tell = () => {
      if (!this.token || this.id) return;
      const path = `/actions/seat?looking=${document.hidden ? "no" : "yes"}`;
      return post(path, { "X-Seat-Token": this.token }).catch(() => {});
    };
    setTimeout(() => (this.#told = this.#told.then(tell)), document.hidden ? HIDDEN_MS : 0);
  }

  /** Take up the seat that this address stands for, if this browser has it. */
  static async find(game, query) {
    const here = addressWith();
    // A reload or a room's link returns even to a finished game. Any other visit needs one in play.
    const comesBack = query.has("room") || history.state?.seated;
    const seeksAnyone = !query.has("invite") && !query.has("bot");
    const leadsTo = (seat) => seat.address === here || (seeksAnyone && seat.again === here);
    const found = comesBack ? memory.get(keyOf(here)) : (await seatsInPlay(leadsTo))[0];
    const again = query.has("room") ? "/" : here;
    return Object.assign(new KeptSeat(), { game: game.name, address: here, again }, found);
  }

  /** Remember `changes`. With `room`, the page's address becomes the way into that room. */
  save({ room, ...changes }) {
    if (room) {
      const query = new URLSearchParams(location.search);
      const stays = [...query].filter(([name]) => ["game", "player"].includes(name));
      this.address = addressWith({ room }, stays);
    }
    Object.assign(this, changes, { saved: Date.now() });
    if (!this.token) return;
    memory.set(keyOf(this.address), this);
    if (document.hidden) this.#tellIfLooking(); // a new connection counts as being back
    if (this.address !== addressWith() || !history.state?.seated)
      history.replaceState({ seated: true }, "", this.address);
  }

  forget() {
    memory.forget(keyOf(this.address));
    this.token = this.id = null;
  }
}
