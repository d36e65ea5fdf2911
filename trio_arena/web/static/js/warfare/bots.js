import { button } from "../dom.js";
import { post } from "../server.js";
import { count } from "../words.js";

/** `report` is called with a sentence about how it went. */
export function addBotsButton(report, style = "") {
  const add = () =>
    post("/actions/warfare-bots").then(
      ({ added }) => report(`${count(added, "bot")} joined the game.`),
      (error) => report(error.message),
    );
  return button("Add bots", add, style);
}
