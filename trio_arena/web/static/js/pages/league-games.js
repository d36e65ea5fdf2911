import { field, fill, h, link, select, setTitle } from "../dom.js";
import { describeFinished, listCard, pageHeading, pager } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get, keepFresh } from "../server.js";
import { listed } from "../words.js";

const RESULTS = [
  ["", "Any result"],
  ["win", "Won"],
  ["draw", "Drawn"],
  ["loss", "Lost"],
  ["forfeit", "Forfeited"],
];

function filters(names, query) {
  const choose = (label, name, choices) => {
    // An opponent and a result are somebody's.
    const disabled = name !== "player" && !query.get("player");
    return field(label, select({ name, disabled }, choices, query.get(name) ?? ""));
  };
  const anyone = [["", "Anyone"], ...names.map((name) => [name, name])];
  const onchange = ({ currentTarget: { elements } }) => {
    elements.opponent.disabled = elements.result.disabled = !elements.player.value;
  };
  return h(
    "form.row.filters",
    { role: "search", onchange },
    choose("Player", "player", anyone),
    choose("Opponent", "opponent", anyone),
    choose("Result", "result", RESULTS),
    h("button.button", "Find"),
  );
}

/** The names of a game's players whose bots have changed since. */
function outdated({ players, versions }, standings) {
  return players.filter((name, seat) => {
    const present = standings.find((standing) => standing.name === name)?.version;
    return present && versions?.[seat] && versions[seat] !== present;
  });
}

export async function show(main, { id, query }) {
  const contest = await get(`/api/leagues/${id}`);
  const standings = contest.report?.standings ?? [];
  const [player, opponent] = [query.get("player"), query.get("opponent")];
  const title = player
    ? `Games of ${player}${opponent ? ` against ${opponent}` : ""}`
    : "All games";
  setTitle(`${title} · ${contest.title}`);
  const list = listCard("Games", empty("No game matches", "The host may have pruned old games."));
  const pages = pager("Newer games", "Older games");
  const back = h("div.row.aside", link("Standings", `/leagues/${id}`));
  const names = standings.map(({ name }) => name);
  fill(
    main,
    pageHeading(title, contest.title, back),
    filters(names, query),
    list.element,
    pages.element,
  );
  const describe = (game) => {
    const earlier = outdated(game, standings);
    const mark = earlier.length > 0 && `Earlier version of ${listed(earlier)}`;
    return { ...describeFinished(game), mark };
  };
  query.set("league", id);
  const showPage = (page) => {
    list.show(page.games.map(describe));
    pages.show(page);
  };
  return keepFresh(`/api/games?${query}`, showPage, 5000);
}
