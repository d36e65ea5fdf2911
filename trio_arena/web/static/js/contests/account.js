// The bar under the masthead that says who is signed in, or else lets a member sign in.

import { h, link, oneAtATime, setText } from "../dom.js";
import { isStaff, member, signIn, signOut } from "../sign-in.js";
import { memberPage, staffPage } from "./addresses.js";

const OPEN_FORM = /^\/contests(\/[^/]+)?$/;

/** A form that does `action`, or else says why not. */
export function actionForm(style, action, ...parts) {
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = oneAtATime(async () => {
    setText(problem, "");
    await action().catch((refusal) => setText(problem, refusal.message));
  });
  return h(`form${style}`, { onsubmit }, parts, problem);
}

function signInForm() {
  const input = h("input", {
    "aria-label": "Your token",
    placeholder: "Your token",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    hidden: !OPEN_FORM.test(location.pathname),
  });
  const enter = async () => {
    if (!input.value.trim()) {
      input.hidden = false;
      return input.focus();
    }
    await signIn(input.value);
    input.value = "";
    location.reload();
  };
  const words = h("p", "Taking part in a contest?");
  return actionForm(
    ".account",
    enter,
    words,
    h("div.row", input, h("button.button.small", "Sign in")),
  );
}

function signOutForm() {
  const id = location.pathname.match(/^\/contests\/([^/]+)/)?.[1];
  return actionForm(
    ".account",
    () => signOut().then(() => location.reload()),
    h("p", "Signed in as ", h("strong", h("bdi", member))),
    h(
      "div.row",
      id && isStaff && link("Staff", staffPage({ id }), ".small"),
      id && link("Your page", memberPage({ id }, member), ".small"),
      h("button.button.small", "Sign out"),
    ),
  );
}

export function showAccountBar() {
  const bar = h(
    "aside",
    { "aria-label": "Account" },
    member === null ? signInForm() : signOutForm(),
  );
  document.getElementById("main").before(bar);
}
