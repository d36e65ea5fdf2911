import { fill, fillFrom, h, setTitle } from "../dom.js";
import { factsOf } from "../leagues/facts.js";
import { listCard, nextPage, pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { keepFresh } from "../server.js";

function describe(contest) {
  const { id, title, finished, leader } = contest;
  const facts = [
    ...factsOf(contest),
    ...(leader ? [`${leader} ${finished ? "came first" : "leads"}`] : []),
  ];
  return { key: id, href: `/leagues/${id}`, game: "contest", title, facts, action: "Standings" };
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
  const more = h("div.row.centred");
  fill(
    main,
    pageHeading("Leagues", "Standings, ratings and results, as they come in."),
    list.element,
    more,
  );
  return keepFresh(`/api/leagues?${query}`, ({ leagues, next }) => {
    list.show(leagues.map(describe));
    fillFrom(more, next, () => nextPage(next, "Older leagues"));
  });
}
