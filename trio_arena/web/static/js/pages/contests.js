// The list of contests, which is also where a personal link leads.

import { accountBar } from "../contests/account.js";
import { contestPage } from "../contests/addresses.js";
import { describeContest } from "../contests/facts.js";
import { fill, h, setTitle } from "../dom.js";
import { listCard, pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get } from "../server.js";
import { signIn, takeToken } from "../sign-in.js";

export async function show(main) {
  setTitle("Contests");
  // A link that is opened in this very tab changes only what follows the "#".
  addEventListener("hashchange", () => location.hash !== "#main" && location.reload());
  const token = takeToken();
  const refusal = token && (await signIn(token).catch((error) => error));
  const { contests } = await get("/api/contests");
  if (contests.length === 1 && !refusal) return location.replace(contestPage(contests[0]));
  const command = h("code", "trio-arena serve --contest FILE.toml");
  const list = listCard("Contests", empty("No contest is on", "A host starts one with ", command));
  list.show(contests.map(describeContest));
  fill(
    main,
    pageHeading("Contests", "Hand in a bot, and watch it climb the ladder."),
    refusal && h("p.problem.missing", { role: "alert" }, refusal.message),
    h("div.stack.roomy", contests.length > 0 && accountBar(), list.element),
  );
}
