// A contest's own page: how to enter, its tables, its ratings over time, and its rules.

import { memberPage } from "../contests/addresses.js";
import { COLOURS, RatingsChart } from "../contests/chart.js";
import { factsOf } from "../contests/facts.js";
import { howToEnter, paragraphs, rulesCard } from "../contests/guide.js";
import { Standings } from "../contests/standings.js";
import { fill, fillFrom, h, link, setText, setTitle } from "../dom.js";
import { pageHeading } from "../parts/lists.js";
import { get, repeat } from "../server.js";
import { entries, member } from "../sign-in.js";

const TABLE_MS = 3000;
const CHART_MS = 15000;
const POINTS = 50;
const LADDER_STATES = {
  playing: "Playing now",
  resting: "Resting until a new version comes",
  waiting: "Games cannot be run just now",
  stopped: "Stopped",
};

/** A line's past is fetched once. After that, only its present value is. */
async function drawRatings(contest, ladder, card) {
  const lines = new Map();
  let rankedBy;
  const favourites = () => [...new Set([entries[contest.id], ...ladder.names])].filter(Boolean);
  async function add(names, points) {
    if (!names.length) return;
    const query = new URLSearchParams([...names.map((name) => ["name", name]), ["points", points]]);
    const found = await get(`/api/contests/${contest.id}/ratings?${query}`);
    rankedBy = found.ranked_by;
    for (const name of names) {
      const before = lines.get(name) ?? [];
      const added = new Map(Object.entries(found.ratings)).get(name) ?? [];
      lines.set(name, [...before, ...added.filter(({ at }) => at !== before.at(-1)?.at)]);
    }
  }
  const draw = () => chart.show(rankedBy, lines, favourites());
  const chart = new RatingsChart("Ratings over time", {
    load: (name) => add([name], POINTS).then(draw),
  });
  card.replaceWith(chart.element);
  await repeat(async () => {
    const missing = favourites()
      .slice(0, COLOURS)
      .filter((name) => !lines.has(name));
    await add([...lines.keys()], 1);
    await add(lines.size ? missing.slice(0, 1) : missing, POINTS);
    draw();
  }, CHART_MS);
}

function heading(contest) {
  const own = contest.status === "open" ? "Hand in, and see your bot" : "See your bot";
  const actions = h(
    "div.row.aside.wraps",
    link("Rules and limits", "#rules"),
    member !== null && link(own, memberPage(contest, member), ".primary"),
  );
  return pageHeading(contest.title, factsOf(contest).join(" · "), actions);
}

export async function show(main, { id }) {
  const first = await get(`/api/contests/${id}`);
  setTitle(first.title);
  const [top, enter, chart, rules] = [h("div"), howToEnter(first), h("div"), rulesCard(first)];
  const [finals, ladder] = [new Standings("Finals", "finals"), new Standings("Ladder", "ladder")];
  const blocked = h("p.problem", { role: "status" });
  rules.id = "rules";
  let before = null;

  await repeat(async () => {
    const contest = before ? await get(`/api/contests/${first.id}`) : first;
    fillFrom(top, factsOf(contest), () => heading(contest));
    setText(blocked, contest.blocked ? `${contest.blocked}.` : "");
    enter.hidden = contest.status !== "open";
    finals.element.hidden = !contest.finals;
    const news = contest.status === "finished" ? "Final" : "Not finished";
    const isStill = contest.ladder === "stopped" && before?.ladder === "stopped";
    await Promise.all([
      contest.finals && finals.refresh(contest, contest.finals, news),
      isStill || ladder.refresh(contest, contest.id, LADDER_STATES[contest.ladder]),
    ]);
    before = contest;
  }, TABLE_MS);

  const description = paragraphs(first.description);
  fill(
    main,
    top,
    h(
      "div.stack.roomy",
      blocked,
      description.length > 0 && h("div.stack.description", description),
      finals.element,
      enter,
      ladder.element,
      chart,
      rules,
    ),
  );
  await drawRatings(first, ladder, chart);
}
