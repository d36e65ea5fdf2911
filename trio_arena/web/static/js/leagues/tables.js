// A contest's report as two tables: the standings, and who did what against whom.
//
// `gamesOf`, if given, makes the address of a list of games from { player, opponent, result }.
// A count also gives the bots' versions, and as `of` its own value.

import { fill, fillFrom, h, inlineLink, select, table } from "../dom.js";
import { empty } from "../parts/notice.js";
import { count } from "../words.js";
import { estimateColumns } from "./estimates.js";

// The cross table grows with the square of the field, so it shows this many opponents at a time.
const COLUMNS_SHOWN = 40;

/** `key` is a standing's field, and `result` the filter that lists those games. */
export const RESULTS = [
  { key: "wins", label: "Won", result: "win" },
  { key: "draws", label: "Drawn", result: "draw" },
  { key: "losses", label: "Lost", result: "loss" },
];
const COUNTS = [...RESULTS, { key: "forfeits", label: "Forfeits", result: "forfeit" }];

/** The choices that cut `total` places into pages of `size`, each with its offset as its value. */
export function placeRanges(label, total, size) {
  const choices = [];
  for (let first = 0; first < total; first += size)
    choices.push([first, `${label} ${first + 1} to ${Math.min(total, first + size)}`]);
  return choices;
}

const RANKED_BY = {
  points: "Ranked by points.",
  rating: "Ranked by rating, which allows for who has played whom.",
  mean_score: "Ranked by mean score, and not by games won.",
};

const figure = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });

function linked(text, gamesOf, filters, label = null) {
  const given = Object.entries(filters).filter(([, value]) => value != null);
  const href = gamesOf?.(Object.fromEntries(given));
  return href ? inlineLink(text, href, label) : text;
}

/** The column that ranks the table comes first, and the plot last. */
export function standingsTable(report, gamesOf, points = true) {
  const { standings, games_played: played, ranked_by: rankedBy = "points" } = report;
  const estimates = estimateColumns(standings);
  const counts = COUNTS.filter(({ key }) => standings.some((standing) => key in standing));
  if (standings.some((standing) => standing.byes)) counts.push({ key: "byes", label: "Byes" });
  const ordered = ([estimate, plot] = [], total, rest) => {
    const merits = (rankedBy === "points" ? [total, estimate] : [estimate, total]).filter(Boolean);
    merits[0]?.classList.add("merit");
    return [merits, rest, plot];
  };
  const heads = [
    h("th.rank", "#"),
    h("th", "Player"),
    ordered(
      estimates?.heads,
      points && h("th.number", "Points"),
      counts.map(({ label }) => h("th.number", label)),
    ),
  ];
  const row = (standing) => {
    const { name: player, version } = standing;
    const rank = played ? standing.rank : "–";
    const cell = ({ key, label, result }) => {
      const of = standing[key] ?? 0;
      const [text, leads] = [figure(of), result && of ? gamesOf : null];
      const style = key === "forfeits" && of ? ".problem" : ".minor";
      const number = linked(text, leads, { player, result, version, of }, `${label}: ${text}`);
      return h(`td.number${style}`, { "data-label": label }, number);
    };
    return h(
      "tr",
      h("td.rank", h("span", { "data-rank": rank }, rank)),
      h("th.name", { scope: "row" }, linked(player, played ? gamesOf : null, { player })),
      ordered(
        estimates?.cells(standing),
        points && h("td.number", { "data-label": "Points" }, figure(standing.points)),
        counts.map(cell),
      ),
    );
  };
  const element = table(".standings", heads, standings.map(row));
  if (played) element.prepend(h("caption", RANKED_BY[rankedBy]));
  return element;
}

/** `own` and `other` are standings. */
function tallyCell({ wins, draws, losses }, own, other, gamesOf) {
  const games = wins + draws + losses;
  if (own === other) return h("td.self");
  if (!games) return h("td", "·");
  const lead = (wins - losses) / games;
  const text = `${wins}–${draws}–${losses}`;
  const [player, opponent] = [own.name, other.name];
  const versions = { version: own.version, opponent_version: other.version };
  const label = `${player} against ${opponent}: ${text}`;
  return h(
    lead < 0 ? "td.behind" : "td.ahead",
    { "--lead": Math.abs(lead).toFixed(2) },
    linked(text, gamesOf, { player, opponent, ...versions, of: games }, label),
  );
}

/** Every player has a row. The columns are the opponents from the index `first`. */
function crossTable({ standings, cross_table: tallies }, gamesOf, first) {
  const opponents = standings.slice(first, first + COLUMNS_SHOWN);
  const row = (own, index) =>
    h(
      "tr",
      h("th.name", { scope: "row" }, linked(own.name, gamesOf, { player: own.name })),
      opponents.map((other, at) => tallyCell(tallies[index][first + at], own, other, gamesOf)),
    );
  const heads = opponents.map(({ name }) => h("th", { scope: "col" }, name));
  return table(".cross", [h("td"), heads], standings.map(row));
}

/** What the tables alone would hide. */
function notesOn({ dropped = [], repeated = [], move_limit_games: limited }) {
  return [
    ...dropped.map(({ name, reason }) => `${name} was left out: ${reason}`),
    ...(limited ? [`${count(limited, "game")} reached the move limit.`] : []),
    ...(repeated.length
      ? [`${count(repeated.length, "pairing")} repeated the same few games.`]
      : []),
  ];
}

/** The scrolling part stays while its table is drawn again, and so keeps its place. */
function tableCard(title, ...more) {
  const note = h("p.hint");
  const body = h("div.scrolls", { tabindex: 0, role: "group", "aria-label": title });
  const header = h("header", h("h2", title), note, more);
  return { note, body, element: h("section.card.list", header, body) };
}

/** Both tables, each in its card, for a report that may change. */
export class LeagueTables {
  #first = 0;
  #redraw;
  #columns = h("div");
  #standings = tableCard("Standings");
  #cross = tableCard("Cross table", this.#columns);
  #notes = h("ul.notes");
  element = h("div.stack.roomy", this.#standings.element, this.#notes, this.#cross.element);

  show(report, gamesOf = null) {
    this.#redraw = () => this.show(report, gamesOf);
    const size = report?.standings.length ?? 0;
    const crossed = report?.games_played > 0 && report.cross_table?.length > 0;
    fill(this.#standings.note, size > 0 && estimateColumns(report.standings)?.about);
    fillFrom(this.#standings.body, report, () =>
      size ? standingsTable(report, gamesOf, report.format !== "ladder") : empty("No results yet"),
    );
    fillFrom(this.#notes, notesOn(report ?? {}), (notes) => notes.map((note) => h("li", note)));
    this.#cross.element.hidden = !crossed;
    if (!crossed) return;
    fill(this.#cross.note, "The row’s wins, draws and losses against the column.");
    fillFrom(this.#columns, size, () => size > COLUMNS_SHOWN && this.#columnChoice(size));
    fillFrom(this.#cross.body, [report, this.#first], () =>
      crossTable(report, gamesOf, this.#first),
    );
  }

  #columnChoice(size) {
    const choices = placeRanges("Against places", size, COLUMNS_SHOWN);
    const onchange = ({ target }) => {
      this.#first = Number(target.value);
      this.#redraw();
    };
    return select({ onchange, "aria-label": "Columns" }, choices, this.#first);
  }
}
