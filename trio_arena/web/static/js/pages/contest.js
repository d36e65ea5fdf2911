// A contest's own page: how to enter, its tables, its ratings over time, and its rules.

import { accountBar } from "../contests/account.js";
import { gamesPage, memberPage } from "../contests/addresses.js";
import { RatingsChart } from "../contests/chart.js";
import { factsOf } from "../contests/facts.js";
import { howToEnter, paragraphs, rulesCard } from "../contests/guide.js";
import { fill, fillFrom, h, link, setText, setTitle, titledCard } from "../dom.js";
import { estimateColumns } from "../leagues/estimates.js";
import { leadOf } from "../leagues/facts.js";
import { standingsTable } from "../leagues/tables.js";
import { pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get, keepFresh, repeat } from "../server.js";
import { member } from "../sign-in.js";
import { count } from "../words.js";

const TABLE_MS = 3000;
const CHART_MS = 15000;
const LADDER_STATES = {
  playing: "Playing now",
  resting: "Resting until a new version comes",
  waiting: "Games cannot be run just now",
  stopped: "Stopped",
};

/** The standings of the ladder or of the finals, in which each name leads to its member. */
class Standings {
  #note = h("p.hint.news");
  #links = h("div.row");
  #about = h("p.hint.footnote");
  #body;

  constructor(title) {
    this.#body = h("div.scrolls", { tabindex: 0, role: "group", "aria-label": `${title} table` });
    this.element = titledCard(title, [this.#note, this.#links], this.#body, this.#about);
  }

  show(contest, { id, report }, news) {
    const { standings = [], games_played: played = 0 } = report ?? {};
    const leadsTo = (filters) =>
      filters.result ? gamesPage(id, filters) : memberPage(contest, filters.player);
    setText(this.#note, [...news, count(played, "game")].join(" · "));
    const about = estimateColumns(standings)?.about ?? "";
    setText(this.#about, played ? `${about} Choose a name to see that bot, or to play it.` : "");
    fillFrom(this.#links, played > 0, (any) =>
      any ? link("Cross table and games", `/leagues/${id}`, ".small") : null,
    );
    fillFrom(this.#body, [standings, played], () => {
      if (!standings.length) return empty("No bot is in play yet", "Be the first to hand one in.");
      // A ladder's bots play unequal numbers of games, so their points would mislead.
      const table = standingsTable(report, leadsTo, id === contest.finals);
      const own = standings.findIndex(({ name }) => name === member);
      table.tBodies[0].rows[own]?.classList.add("own");
      return table;
    });
  }
}

export async function show(main, { id }) {
  const first = await get(`/api/contests/${id}`);
  setTitle(first.title);
  const [top, enter, rules] = [h("div"), howToEnter(first), rulesCard(first)];
  const [finals, ladder] = [new Standings("Finals"), new Standings("Ladder")];
  const chart = new RatingsChart("Ratings over time");
  rules.id = "rules";
  let ranked = [];

  await repeat(async () => {
    const contest = await get(`/api/contests/${first.id}`);
    const leagues = [contest.id, contest.finals].map((each) => each && get(`/api/leagues/${each}`));
    const [ladderNow, finalsNow] = await Promise.all(leagues);
    const toRules = h("div.row.aside", link("Rules and limits", "#rules"));
    fillFrom(top, factsOf(contest).join(" · "), (facts) =>
      pageHeading(first.title, facts, toRules),
    );
    enter.hidden = contest.status !== "open";
    finals.element.hidden = !finalsNow;
    if (finalsNow) {
      const news = finalsNow.finished ? leadOf(finalsNow) : ["Not finished"];
      finals.show(contest, finalsNow, news);
    }
    ladder.show(contest, ladderNow, [LADDER_STATES[contest.ladder]]);
    ranked = ladderNow.report?.standings.map(({ name }) => name) ?? [];
  }, TABLE_MS);

  const description = paragraphs(first.description);
  fill(
    main,
    top,
    h(
      "div.stack.roomy",
      description.length > 0 && h("div.stack.description", description),
      accountBar(first),
      finals.element,
      enter,
      ladder.element,
      chart.element,
      rules,
    ),
  );
  const draw = (ratings) => chart.show(ratings, [member, ...ranked]);
  await keepFresh(`/api/contests/${first.id}/ratings`, draw, CHART_MS);
}
