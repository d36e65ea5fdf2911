import { fill, h, setTitle } from "../dom.js";
import { factsOf, leadOf } from "../leagues/facts.js";
import { listCard, pageHeading, pager } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { keepFresh } from "../server.js";

const CUP = {
  emblem: "M8 4h8v6a4 4 0 0 1-8 0zM8 6H4a4 4 0 0 0 4 5M16 6h4a4 4 0 0 1-4 5M12 14v6M8 20h8",
};

function describe(contest) {
  const { id, title } = contest;
  const facts = [...factsOf(contest), ...leadOf(contest)];
  return { key: id, href: `/leagues/${id}`, game: CUP, title, facts, action: "Standings" };
}

export function show(main, { site, query }) {
  setTitle("Leagues");
  const whenEmpty = site.stored
    ? empty(
        "No league has been played",
        "Run ",
        h("code", "trio-arena league"),
        " on the server, and follow it here.",
      )
    : empty("No tournament is on", "This server stores nothing, so it shows no leagues.");
  const list = listCard("Leagues and tournaments", whenEmpty);
  const pages = pager("Newer leagues", "Older leagues");
  fill(
    main,
    pageHeading("Leagues", "Standings, ratings and results, as they come in."),
    list.element,
    pages.element,
  );
  return keepFresh(`/api/leagues?${query}`, (page) => {
    list.show(page.leagues.map(describe));
    pages.show(page);
  });
}
