// The bar that says who is signed in, or else lets a member sign in.

import { h, link, oneAtATime, setText } from "../dom.js";
import { member, signIn, signOut } from "../sign-in.js";
import { memberPage } from "./addresses.js";

/** A form that does `action` and then loads the page again, or else says why not. */
function form(action, ...parts) {
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = oneAtATime(async () => {
    try {
      await action();
      location.reload();
    } catch (refusal) {
      setText(problem, refusal.message);
    }
  });
  return h("form.card.account", { onsubmit }, parts, problem);
}

export function signInForm() {
  const input = h("input", {
    "aria-label": "Personal link or token",
    placeholder: "Personal link or token",
    required: true,
    autocomplete: "off",
    spellcheck: "false",
  });
  return form(
    () => signIn(input.value),
    h("p", h("strong", "Taking part? "), "Open the personal link that your host gave you."),
    h("div.row", input, h("button.button", "Sign in")),
  );
}

/** With a `contest`, it also leads to the member's own page there. */
export function accountBar(contest = null) {
  if (member === null) return signInForm();
  const label = contest?.status === "open" ? "Hand in, and see your bot" : "See your bot";
  return form(
    signOut,
    h("p", "Signed in as ", h("strong", h("bdi", member))),
    h(
      "div.row",
      contest && link(label, memberPage(contest, member), ".primary"),
      h("button.button", "Sign out"),
    ),
  );
}
