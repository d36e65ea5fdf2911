// The list of contests, which is also where a personal link leads.

import { actionForm } from "../contests/account.js";
import { contestPage } from "../contests/addresses.js";
import { describeContest } from "../contests/facts.js";
import { fill, h, setTitle } from "../dom.js";
import { listCard, pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get } from "../server.js";
import { asBearer, member, openedLink, signIn } from "../sign-in.js";

const OLD_LINK =
  "This link holds your token, and no longer signs you in by itself. " +
  "Copy it from where you got it, and paste it into the form above.";

/** The form that uses up a personal link. It needs a press, since mail scanners open links. */
function welcome(name, secret) {
  return actionForm(
    ".card.dialog",
    () => signIn(`link=${secret}`).then(() => location.reload()),
    h("h1", "Welcome"),
    h("p", "This link signs you in once, on this browser. On any other, use your token."),
    h("button.button.primary", `Sign in as ${name}`),
  );
}

export async function show(main) {
  setTitle("Contests");
  const { kind, secret } = openedLink ?? {};
  let problem = kind === "token" && OLD_LINK;
  if (kind === "link") {
    const owner = await get("/api/link", asBearer(secret)).catch((refusal) => refusal);
    if (!(owner instanceof Error)) return fill(main, welcome(owner.name, secret));
    problem = owner.message;
  }
  if (member !== null) problem = null;
  const { contests } = await get("/api/contests");
  if (contests.length === 1 && !problem) return location.replace(contestPage(contests[0]));
  const command = h("code", "trio-arena serve --contest FILE.toml");
  const list = listCard("Contests", empty("No contest is on", "A host starts one with ", command));
  list.show(contests.map(describeContest));
  fill(
    main,
    pageHeading("Contests", "Hand in a bot, and watch it climb the ladder."),
    problem && h("p.problem.missing", { role: "alert" }, problem),
    list.element,
  );
}
