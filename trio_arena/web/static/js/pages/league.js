import { fill, fillFrom, h, setTitle } from "../dom.js";
import { factsOf } from "../leagues/facts.js";
import { crossTable, standingsTable } from "../leagues/tables.js";
import { pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { keepFresh } from "../server.js";

/** The scrolling part stays while its table is drawn again, and so keeps its place. */
function tableCard(title) {
  const note = h("p.hint");
  const body = h("div.scrolls", { tabindex: 0, role: "group", "aria-label": title });
  return { note, body, element: h("section.card.list", h("header", h("h2", title), note), body) };
}

function heading(contest) {
  const { games_played: value, games_planned: max } = contest.report ?? {};
  const progress =
    !contest.finished && max > 0 && h("progress", { value, max, "aria-label": "Games played" });
  return pageHeading(contest.title, factsOf(contest).join(" · "), progress);
}

// The table grows with the square of the field.
const MOST_CROSSED = 40;

export function show(main, { id }) {
  const top = h("div");
  const standings = tableCard("Standings");
  const cross = tableCard("Cross table");
  fill(main, top, h("div.stack.roomy", standings.element, cross.element));
  return keepFresh(`/api/leagues/${id}`, (contest) => {
    const report = contest.report?.standings.length ? contest.report : null;
    const rated = report?.standings.some((standing) => standing.rating !== null);
    setTitle(contest.title);
    fillFrom(top, contest, heading);
    fill(standings.note, rated && "Elo ratings. Each bar is a 95% interval.");
    fillFrom(standings.body, report, () =>
      report ? standingsTable(report) : empty("No results yet"),
    );
    fillFrom(cross.body, report, () => report && crossTable(report, MOST_CROSSED));
    const cut =
      report?.standings.length > MOST_CROSSED && ` The first ${MOST_CROSSED} players only.`;
    fill(cross.note, "The row’s wins, draws and losses against the column.", cut);
    cross.element.hidden = !report;
  });
}
