// The staff's page: who has handed in, whose bot fails or forfeits, and the marks so far.

import { contestPage, gamesPage, memberPage } from "../contests/addresses.js";
import { badge } from "../contests/facts.js";
import { ruleText, scoreText, verdictBadge } from "../contests/marks.js";
import {
  button,
  field,
  fill,
  h,
  inlineLink,
  select,
  setText,
  setTitle,
  table,
  titledCard,
} from "../dom.js";
import { pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get, passRefusal } from "../server.js";
import { isStaff } from "../sign-in.js";
import { count, dateOf } from "../words.js";

const GROUPS = [
  ["Everyone", () => true],
  ["Nothing handed in", ({ versions }) => versions === 0],
  ["Last version failed or waits", ({ last }) => last === "failed" || last === "waiting"],
  ["Forfeits games", ({ forfeits }) => forfeits > 0],
  ["Too close to tell", ({ baselines }) => baselines.some(({ verdict }) => /close/.test(verdict))],
  ["Has an extension", ({ until }) => until !== null],
];

const { compare } = new Intl.Collator("en", { sensitivity: "base" });
const plain = (sign) => [..."abcdefghijklmnopqrstuvwxyz"].find((a) => !compare(a, sign)) ?? sign;

/** In lower case, and with no accents or strokes. */
const folded = (text) =>
  text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/[^ -~]/gu, plain);

function wordsOf({ name, nickname, members }) {
  return folded([name, nickname, ...members.flatMap(Object.values)].join(" "));
}

function ownerCell(contest, { name, nickname, members, staff, until }) {
  const people = members.map((each) =>
    [each.name !== name && each.name, each.id ?? each.email].filter(Boolean).join(" "),
  );
  const facts = [nickname !== name && nickname, staff && "staff", ...people];
  return h(
    "th",
    { scope: "row" },
    h(
      "span.words",
      inlineLink(name, memberPage(contest, nickname)),
      h("small", facts.filter(Boolean).join(" · ")),
      until !== null && h("small", `Extension until ${dateOf(until)}`),
    ),
  );
}

function row(contest, blocked, entry) {
  const { nickname, versions, in_play: inPlay, last, submitted, games, forfeits, mark } = entry;
  const state = last && badge({ status: last, in_play: last === "in play" });
  const when = `Version ${versions}, ${dateOf(submitted)}`;
  const older = last !== "in play" && (inPlay ? `Version ${inPlay} is in play` : "None is in play");
  const about = [when, older, blocked.get(nickname)].filter(Boolean);
  const lost = gamesPage(contest.id, {
    player: nickname,
    result: "forfeit",
    version: entry.version,
    of: forfeits,
  });
  const scoreCell = (name) => {
    const line = entry.baselines.find((each) => each.name === name);
    if (line?.score == null) return h("td.number", "–");
    const details = [line.verdict, count(line.games, "game")].map((text) => h("small", text));
    return h(
      "td.number",
      h("span.words", verdictBadge(line, scoreText(contest, line.score)), details),
    );
  };
  return h(
    "tr",
    ownerCell(contest, entry),
    h(
      "td",
      last
        ? h(
            "span.words",
            state,
            about.map((text) => h("small", text)),
          )
        : "Nothing",
    ),
    h(
      "td.number",
      forfeits ? inlineLink(`${forfeits} of ${games}`, lost) : games ? `0 of ${games}` : "–",
    ),
    Object.keys(contest.marks.points).map(scoreCell),
    contest.marks.out_of > 0 &&
      h(
        "td.number",
        h("span.words", mark ?? "–", mark !== null && !entry.final && h("small", "so far")),
      ),
  );
}

function entriesTable(contest, entries, blocked) {
  const heads = [
    h("th", "Entry"),
    h("th", "Last handed in"),
    h("th.number", "Forfeits"),
    Object.keys(contest.marks.points).map((name) => h("th.number", name)),
    contest.marks.out_of > 0 && h("th.number", `Mark of ${contest.marks.out_of}`),
  ];
  return table(
    ".versions.staff",
    heads,
    entries.map((each) => row(contest, blocked, each)),
  );
}

export async function show(main, { id }) {
  setTitle("Staff");
  if (!isStaff)
    return fill(main, pageHeading("Staff", "Only the staff can see this. Sign in first."));
  const contest = await get(`/api/contests/${id}`);
  const [summary, body] = [
    h("span"),
    h("div.scrolls", { tabindex: 0, role: "group", "aria-label": "Entries table" }),
  ];
  const search = h("input", { oninput: draw });
  const group = select(
    { onchange: draw },
    GROUPS.map(([label], index) => [index, label]),
    0,
  );
  let found;

  function draw() {
    const [, belongs] = GROUPS[group.value];
    const wanted = folded(search.value).split(/[\s,]+/);
    const fits = (entry) => belongs(entry) && wanted.every((word) => wordsOf(entry).includes(word));
    const [shown, blocked] = [found.entries.filter(fits), new Map(Object.entries(found.blocked))];
    fill(body, shown.length ? entriesTable(contest, shown, blocked) : empty("Nobody"));
    const students = found.entries.filter(({ staff }) => !staff);
    const share = (key) => `${students.filter((each) => each[key]).length} of ${students.length}`;
    setText(
      summary,
      `${share("versions")} entries have handed in, and ${share("in_play")} have a bot in play.`,
    );
  }

  async function load() {
    found = await get(`/api/contests/${id}/staff`);
    draw();
  }

  await load();
  const about = "Choose a name for its source and logs, or to hand in for it.";
  fill(
    main,
    h("a.inline.back", { href: contestPage(contest) }, contest.title),
    pageHeading(
      "Staff",
      summary,
      h(
        "div.row.aside",
        button("Refresh", () => load().catch(passRefusal)),
      ),
    ),
    h(
      "div.row.filters",
      { role: "search" },
      field("Name, id or nickname", search),
      field("Show", group),
    ),
    titledCard(
      "Entries",
      null,
      body,
      h("p.hint.footnote", about, contest.marks.out_of > 0 && ` ${ruleText(contest)}`),
    ),
  );
}
