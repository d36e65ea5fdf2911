// Which member this browser is signed in as. Scripts cannot read the cookie, so the server is asked.

import { get, post, Refusal } from "./server.js";

const MARK = "token=";

/** The member's name, or null for a visitor. */
export let member = null;

export async function loadMember(site) {
  if (site.contests.length) member = (await get("/api/session")).name;
}

/** The end of the personal link that opened this page, or null. It is taken out of the address. */
export function takeToken() {
  if (!location.hash.startsWith(`#${MARK}`)) return null;
  const link = location.hash;
  history.replaceState(null, "", location.pathname + location.search);
  return link;
}

/** `pasted` is a personal link or its token, perhaps with the punctuation around it in a mail. */
export async function signIn(pasted) {
  const token = pasted
    .split(MARK)
    .at(-1)
    .match(/[\w-]+/)?.[0];
  if (!token) throw new Refusal("That is not a whole personal link. It ends in a token.");
  const headers = { Authorization: `Bearer ${token}` };
  member = (await post("/actions/sign-in", headers)).name;
}

export async function signOut() {
  await post("/actions/sign-out");
  member = null;
}
