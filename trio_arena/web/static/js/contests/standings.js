// The standings of a contest's ladder or finals, a page at a time. Each name leads to its entry.

import { fillFrom, h, link, select, setText, titledCard } from "../dom.js";
import { estimateColumns } from "../leagues/estimates.js";
import { placeRanges, standingsTable } from "../leagues/tables.js";
import { empty } from "../parts/notice.js";
import { get, passRefusal } from "../server.js";
import { entries } from "../sign-in.js";
import { count } from "../words.js";
import { gamesPage, memberPage } from "./addresses.js";

const PAGE = 40;

export class Standings {
  /** The names on this page of the table, best first. */
  names = [];
  #of;
  #offset = 0;
  #asked = 0;
  #again;
  #note = h("p.hint.news");
  #pages = h("div");
  #links = h("div.row");
  #about = h("p.hint.footnote");
  #body;

  /** `of` is "ladder" or "finals". */
  constructor(title, of) {
    this.#of = of;
    this.#body = h("div.scrolls", { tabindex: 0, role: "group", "aria-label": `${title} table` });
    const aside = [this.#note, this.#pages, this.#links];
    this.element = titledCard(title, aside, this.#body, this.#about);
  }

  /** Fetch the table of the league `id`, and show it with a few words of `news`. */
  async refresh(contest, id, news) {
    this.#again = () => this.refresh(contest, id, news).catch(passRefusal);
    const [own, asked] = [entries[contest.id] ?? "", ++this.#asked];
    const query = new URLSearchParams({
      of: this.#of,
      offset: this.#offset,
      limit: PAGE,
      name: own,
    });
    const report = await get(`/api/contests/${contest.id}/standings?${query}`);
    if (asked !== this.#asked) return;
    const { standings, named, total, games_played: played } = report;
    if (this.#offset > 0 && this.#offset >= total) return this.#turnTo(0);
    // The reader's own line is on every page.
    if (named && !standings.some(({ name }) => name === own))
      standings.splice(named.rank <= this.#offset ? 0 : PAGE, 0, named);
    this.names = standings.map(({ name }) => name);
    setText(this.#note, `${news} · ${count(played, "game")}`);
    const about = estimateColumns(standings)?.about ?? "";
    setText(this.#about, played ? `${about} Choose a name to see that bot, or to play it.` : "");
    fillFrom(this.#pages, total > PAGE && total, () => total > PAGE && this.#pageChoice(total));
    fillFrom(
      this.#links,
      [id, played > 0],
      () => played > 0 && link("Games", `/leagues/${id}`, ".small"),
    );
    const leadsTo = (filters) =>
      filters.result ? gamesPage(id, filters) : memberPage(contest, filters.player);
    fillFrom(this.#body, [id, standings, played], () => {
      if (!total) return empty("No bot is in play yet", "Be the first to hand one in.");
      // Points would mislead where bots play unequal numbers of games.
      const table = standingsTable(report, leadsTo, report.ranked_by === "points");
      table.tBodies[0].rows[this.names.indexOf(own)]?.classList.add("own");
      return table;
    });
  }

  #turnTo(offset) {
    this.#offset = offset;
    return this.#again();
  }

  #pageChoice(total) {
    const onchange = ({ target }) => this.#turnTo(Number(target.value));
    const choices = placeRanges("Places", total, PAGE);
    return select({ onchange, "aria-label": "Places", "data-key": "pick" }, choices, this.#offset);
  }
}
