// Watching and replaying any game by its scenes.

import { gameOf } from "../catalog.js";
import { h, setText } from "../dom.js";
import { get } from "../server.js";
import { namesOf } from "../words.js";
import { Players, seatNote } from "./players.js";
import { SceneView } from "./scene.js";

// As many as the server sends at once.
const SCENES_FETCHED = 50;
const LONGEST_MOVE = 400;
const NOTHING_PUBLIC = "This game shows spectators nothing until it has ended.";

const textScene = (text, more) => [{ type: "text", text, ...more }];

function asText(value) {
  if (typeof value !== "object" || value === null) return String(value);
  const line = ([key, field]) =>
    `${key}: ${typeof field === "string" ? field : JSON.stringify(field)}`;
  return Object.entries(value).map(line).join("\n");
}

export class Viewer {
  narrow = true;
  #game;
  #players = new Players();
  #scene = new SceneView();
  #note = h("p.hint.centred");
  #fetched = new Map();
  #wanted = null;
  element = h("section.card.table", this.#players.element, this.#scene.element, this.#note);

  constructor(game) {
    this.#game = game;
    this.overview = game.has_public_scene ? "A spectator" : null;
    this.hasSeats = game.has_scenes;
  }

  showLive({ players, due, away, out, forfeits, scene }) {
    const noteOf = (seat) => {
      const among = (seats) => seats.includes(seat);
      const facts = { due: among(due), away: among(away), out: among(out) };
      return seatNote(seat, { ...facts, forfeit: forfeits[seat] });
    };
    this.#draw(namesOf(players), noteOf, scene.length ? scene : textScene(NOTHING_PUBLIC));
  }

  describe({ label, action }) {
    if (!label) return `sent ${asText(action).slice(0, LONGEST_MOVE)}`;
    return label.includes("\n") ? `chose:\n${label}` : `chose ${label}`;
  }

  async showPosition(position, seat) {
    const { moves, players, has_scenes: hasScenes } = this.#game;
    const result = position === moves.length ? this.#game.result : null;
    const [due, unit] = [[], gameOf(this.#game).score_unit];
    for (let at = position; moves[at] && (at === position || moves[at - 1].held); at++)
      due.push(moves[at].seat);
    const noteOf = (at) => {
      const forfeit = result?.forfeited?.includes(at) && (this.#game.forfeits[at] ?? true);
      return seatNote(at, { result, unit, due: due.includes(at), forfeit });
    };
    if (!hasScenes) {
      setText(
        this.#note,
        "This server does not have the game’s rules, so it shows only the moves.",
      );
      const text = position ? asText(moves[position - 1].action) : "No move has been made.";
      return this.#draw(namesOf(players), noteOf, textScene(text, { fixed_width: true }));
    }
    const wanted = (this.#wanted = {});
    const scene = await this.#sceneAt(position, seat);
    if (wanted === this.#wanted) this.#draw(namesOf(players), noteOf, scene);
  }

  #draw(names, noteOf, scene) {
    const players = names.map((name, seat) => ({ name, ...noteOf(seat) }));
    this.#players.show(players, scene);
    this.#scene.show(scene, { names });
  }

  async #sceneAt(position, seat) {
    const first = position - (position % SCENES_FETCHED);
    const path = `/api/games/${this.#game.id}/scenes?from=${first}&seat=${seat ?? ""}`;
    if (!this.#fetched.has(path)) this.#fetched.set(path, get(path));
    try {
      return (await this.#fetched.get(path)).scenes[position - first];
    } catch (refusal) {
      this.#fetched.delete(path);
      return textScene(refusal.message);
    }
  }
}
