// The visitor's name. There is always one to hand, so that nobody has to think of one to play.

import { fill, h } from "../dom.js";
import { kept } from "../memory.js";

const FIRST = [
  "Bold",
  "Brisk",
  "Calm",
  "Clever",
  "Keen",
  "Lucky",
  "Merry",
  "Nimble",
  "Sly",
  "Swift",
];
const SECOND = [
  "Crab",
  "Gull",
  "Heron",
  "Marlin",
  "Orca",
  "Otter",
  "Puffin",
  "Ray",
  "Seal",
  "Tern",
];

const anyOf = (words) => words[Math.floor(Math.random() * words.length)];

let name = kept.get("name");

function rename(typed) {
  name = typed.trim() || anyOf(FIRST) + anyOf(SECOND);
  kept.set("name", name);
}

export function nameField() {
  if (!name) rename("");
  const input = h("input", {
    value: name,
    maxlength: 32,
    autocomplete: "nickname",
    spellcheck: "false",
    oninput: () => rename(input.value),
  });
  return h("label.field", h("span", "Your name"), input);
}

/** Fill `main` with a form for the name, and resolve when it is sent. */
export function askName(main, title, text) {
  return new Promise((resolve) => {
    const onsubmit = (event) => {
      event.preventDefault();
      resolve(name);
    };
    const join = h("button.button.primary", "Join the game");
    fill(
      main,
      h("form.card.dialog", { onsubmit }, h("h1", title), h("p", text), nameField(), join),
    );
    main.querySelector("input").select();
  });
}

/** Someone who comes straight from a link has not seen the field yet, and is asked. */
export async function playerName(main, title) {
  return name ?? askName(main, title, "Choose the name that the other players will see.");
}
