// A contest's report as two tables: the standings, and who did what against whom.

import { h } from "../dom.js";

const TICK_STEPS = [10, 25, 50, 100, 200, 500, 1000, 2000];
const MOST_TICKS = 6;
const MARGIN = 10;

const figure = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });

// As Python rounds, so that the page and the terminal agree.
const whole = new Intl.NumberFormat("en", {
  maximumFractionDigits: 0,
  roundingMode: "halfEven",
  useGrouping: false,
}).format;

/** An axis that spans every interval, with ticks at round numbers. */
function ratingAxis(rated) {
  const low = Math.min(...rated.map((standing) => standing.rating_low)) - MARGIN;
  const high = Math.max(...rated.map((standing) => standing.rating_high)) + MARGIN;
  const step = TICK_STEPS.find((step) => (high - low) / step < MOST_TICKS) ?? TICK_STEPS.at(-1);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return {
    ticks: Array.from({ length }, (_, index) => (first + index) * step),
    place: (rating) => `${((rating - low) / (high - low)) * 100}%`,
  };
}

function ratingCells({ rating, rating_low: low, rating_high: high }, axis) {
  if (rating === null) return [h("td.number", "–"), h("td.plot")];
  const label = `95% interval: ${whole(low)} to ${whole(high)}`;
  const interval = h(
    "div.interval",
    { role: "img", "aria-label": label, title: label },
    axis.ticks.map((tick) => h("span", { "--at": axis.place(tick) })),
    h("i", { "--low": axis.place(low), "--high": axis.place(high) }),
    h("b", { "--at": axis.place(rating) }),
  );
  return [h("td.number", whole(rating)), h("td.plot", interval)];
}

export function standingsTable({ standings }) {
  const rated = standings.filter((standing) => standing.rating !== null);
  const axis = rated.length > 0 && ratingAxis(rated);
  const counts = [
    ["wins", "Won"],
    ["draws", "Drawn"],
    ["losses", "Lost"],
  ];
  if (standings.some((standing) => standing.byes)) counts.push(["byes", "Byes"]);
  const tick = (rating) => h("span", { "--at": axis.place(rating) }, rating);
  const heads = [
    h("th.rank", "#"),
    h("th", "Player"),
    axis && [
      h("th.number", "Rating"),
      h("th.plot", { "aria-label": "95% interval" }, h("div.axis", axis.ticks.map(tick))),
    ],
    h("th.number", "Points"),
    counts.map(([, label]) => h("th.number", label)),
  ];
  const row = (standing) =>
    h(
      "tr",
      h("td.rank", h("span", { "data-rank": standing.rank }, standing.rank)),
      h("th.name", { scope: "row" }, standing.name),
      axis && ratingCells(standing, axis),
      h("td.number", figure(standing.points)),
      counts.map(([key]) => h("td.number.minor", figure(standing[key]))),
    );
  return h("table.standings", h("thead", h("tr", heads)), h("tbody", standings.map(row)));
}

function tallyCell({ wins, draws, losses }, isSelf) {
  const games = wins + draws + losses;
  if (isSelf || !games) return h(isSelf ? "td.self" : "td", isSelf ? "" : "·");
  const lead = (wins - losses) / games;
  return h(
    lead < 0 ? "td.behind" : "td.ahead",
    { "--lead": Math.abs(lead).toFixed(2) },
    `${wins}–${draws}–${losses}`,
  );
}

export function crossTable(report, most) {
  const standings = report.standings.slice(0, most);
  const tallies = report.cross_table.slice(0, most).map((row) => row.slice(0, most));
  const heads = standings.map(({ name }) => h("th", { scope: "col", title: name }, name));
  const row = ({ name }, index) =>
    h(
      "tr",
      h("th.name", { scope: "row" }, name),
      tallies[index].map((tally, other) => tallyCell(tally, other === index)),
    );
  return h("table.cross", h("thead", h("tr", h("td"), heads)), h("tbody", standings.map(row)));
}
