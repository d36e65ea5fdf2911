// How a version does against the baselines that give marks.

import { fillFrom, h, inlineLink, setText, table, titledCard } from "../dom.js";
import { capitalised, count } from "../words.js";
import { memberPage } from "./addresses.js";

const TONES = { beaten: "accepted", "not beaten": "failed" };

/** A share of the points, or where the game is ranked by score, a lead. */
export function scoreText({ marks }, score) {
  if (marks.pass_score !== null) return `${Number((score * 100).toFixed(1))}%`;
  return score.toLocaleString("en", { maximumFractionDigits: 3, signDisplay: "exceptZero" });
}

export function ruleText(contest) {
  const { pass_score: pass, games } = contest.marks;
  const needed =
    pass === null
      ? "a lead whose whole interval lies above 0"
      : `a score of at least ${scoreText(contest, pass)}`;
  return `A baseline is beaten by ${needed} in ${count(games, "game")} of the finals.`;
}

export const verdictBadge = ({ verdict = "waiting" }, text = capitalised(verdict)) =>
  h("span.badge", { "data-status": TONES[verdict] ?? "waiting" }, text);

function marksTable(contest, lines) {
  const row = (line) => {
    const { name, points, games, score, low, high } = line;
    const [said, ...ends] = [score, low, high].map(
      (each) => each != null && scoreText(contest, each),
    );
    const details = [ends.every(Boolean) && ends.join(" to "), count(games, "game")];
    return h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h(
          "span.words",
          inlineLink(name, memberPage(contest, name)),
          h("small", count(points, "point")),
        ),
      ),
      h(
        "td.number",
        h(
          "span.words",
          said || "–",
          details.map((text) => text && h("small", text)),
        ),
      ),
      h("td.number", verdictBadge(line)),
    );
  };
  const heads = [h("th", "Baseline"), h("th.number", "Score"), h("th.number", "Result")];
  return table(".versions", heads, lines.map(row));
}

export class MarksCard {
  #which = h("p.hint");
  #body = h("div.scrolls");
  #about = h("p.hint.footnote");

  constructor(title) {
    this.element = titledCard(title, this.#which, this.#body, this.#about);
  }

  /** With no `lines`, the card is hidden. */
  show(contest, lines, which, about) {
    this.element.hidden = lines.length === 0;
    setText(this.#which, which);
    setText(this.#about, `${ruleText(contest)} ${about}`);
    fillFrom(this.#body, lines, () => marksTable(contest, lines));
  }
}
