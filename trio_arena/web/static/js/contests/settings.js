// The card on which a member changes their nickname and their team's, and draws a new token.

import { field, fill, h, titledCard } from "../dom.js";
import { post } from "../server.js";
import { member } from "../sign-in.js";
import { actionForm } from "./account.js";
import { memberPage } from "./addresses.js";
import { listing } from "./facts.js";

const REPLACES = "Your old token will stop working, and your other browsers will be signed out.";

/** With a `team`, it is the team's nickname in that contest. */
function nicknameForm(contest, label, value, team = false) {
  const input = h("input", { value, required: true, maxlength: 32, autocomplete: "off" });
  const rename = async () => {
    const query = new URLSearchParams({ name: input.value, ...(team && { contest: contest.id }) });
    const { name } = await post(`/actions/nickname?${query}`);
    location.replace(memberPage(contest, name));
  };
  const save = h("button.button", { "aria-label": `Change ${label.toLowerCase()}` }, "Change");
  return actionForm(".stack", rename, h("div.row.renames", field(label, input), save));
}

function tokenForm() {
  const shown = h("div.stack", { role: "status" });
  const draw = async () => {
    if (!confirm(REPLACES)) return;
    const { token } = await post("/actions/new-token");
    fill(shown, listing("Your new token", token), h("p.hint", "Keep it: it is shown only now."));
  };
  const about = "A token signs you in on another browser, and is what the command submit takes.";
  const press = h("div.row", h("button.button", "Draw a new token"));
  return actionForm(".stack", draw, h("p.hint", about), press, shown);
}

/** `entry` is the member's own, as the API gives it. */
export function settingsCard(contest, entry) {
  const body = h(
    "div.stack.prose",
    h("p.hint", "Other members and visitors know you only by your nickname."),
    nicknameForm(contest, "Your nickname", member),
    entry.team && nicknameForm(contest, "Your team’s nickname", entry.name, true),
    tokenForm(),
  );
  return titledCard("Your account", null, body);
}
