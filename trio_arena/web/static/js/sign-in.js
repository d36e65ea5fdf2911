// Which member this browser is signed in as. Scripts cannot read the cookie, so the server is asked.

import { get, post, Refusal } from "./server.js";

const WITH_BAR = /^\/(contests|leagues|games)(\/|$)/;
const SECRET = /(link|token)=([\w-]+)/;

// Tabs share the cookie, so each must forget what it shows when another signs in or out.
const otherTabs = new BroadcastChannel("trio-arena member");

/** The member's nickname, or null for a visitor. */
export let member = null;
export let isStaff = false;
/** By each contest's id, the name that the member plays under there: their own, or their team's. */
export let entries = {};
/** { kind, secret } of the personal link that opened this page, or null. */
export let openedLink = null;

export async function loadMember(site) {
  if (!site.contests.length) return;
  if (location.pathname === "/contests") takeLink();
  ({ name: member, staff: isStaff = false, entries = {} } = await get("/api/session"));
  otherTabs.onmessage = () => location.reload();
  if (WITH_BAR.test(location.pathname)) (await import("./contests/account.js")).showAccountBar();
}

function takeLink() {
  // A link that is opened in this very tab changes only what follows the "#".
  addEventListener("hashchange", () => SECRET.test(location.hash) && location.reload());
  const [, kind, secret] = location.hash.match(SECRET) ?? [];
  if (!kind) return;
  openedLink = { kind, secret };
  history.replaceState(null, "", location.pathname + location.search);
}

export const asBearer = (secret) => ({ Authorization: `Bearer ${secret}` });

/** `pasted` is a token or a personal link, perhaps with the punctuation around it in a mail. */
export async function signIn(pasted) {
  const [, kind, secret = pasted.match(/[\w-]+/)?.[0]] = pasted.match(SECRET) ?? [];
  if (!secret) throw new Refusal("That is not a token, which is a run of letters and digits.");
  await post(kind === "link" ? "/actions/use-link" : "/actions/sign-in", asBearer(secret));
  otherTabs.postMessage("changed");
}

export async function signOut() {
  await post("/actions/sign-out");
  otherTabs.postMessage("changed");
}
