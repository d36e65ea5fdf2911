// Who sits where, above a scene.

import { fillFrom, h } from "../dom.js";
import { capitalised, count } from "../words.js";

const LONG_NAME = 20;

export class Players {
  element = h("ol.players", { "aria-label": "Players" });

  /**
   * Each of `players` is { name, note, due, won }, by seat. One with no name is an empty seat.
   * What `scene` says of a seat is shown with that name.
   */
  show(players, scene = []) {
    const texts = scene.flatMap((part) => part.items ?? part).filter(describesSeat);
    const seat = ({ name, note, due, won }, index) => {
      const own = texts.filter((text) => text.seat === index);
      const colour = own.find((text) => text.colour)?.colour;
      const notes = [...own.map(({ text }) => text), note].filter(Boolean);
      // An initial in place of a number, since the game's own text may count seats from 0.
      const badge = colour ? "" : own.length && name ? [...name][0] : index + 1;
      return h(
        "li.player",
        { "data-due": Boolean(due), "data-won": Boolean(won), "data-empty": !name },
        h("span.seat", { "aria-hidden": "true", "data-colour": colour }, badge),
        h(
          "span.words",
          h(name?.length > LONG_NAME ? "strong.long" : "strong", name ?? "Empty seat"),
          h("small", notes.join(" · ") || "\u00a0"),
        ),
      );
    };
    fillFrom(this.element, [players, texts], () => players.map(seat));
  }
}

export const describesSeat = ({ type, seat }) => type === "text" && seat != null;

/** A seat's { note, due, won } for `Players`, given the result if there is one. */
export function seatNote(seat, { result, unit = "point", due, away, forfeit, out }) {
  const gaveUp = forfeit === "resigned" ? "Resigned" : "Forfeited";
  if (result) {
    const [won, score] = [result.winners?.includes(seat) ?? false, result.scores?.[seat]];
    const place = forfeit ? gaveUp : won ? "Winner" : "";
    const note = [place, score != null && count(score, unit)].filter(Boolean).join(", ");
    return { note: capitalised(note), won };
  }
  if (forfeit || out) return { note: forfeit ? gaveUp : "Out" };
  return { note: away ? "Away" : due ? "To move" : "", due };
}
