import { shortHash } from "../contests/facts.js";
import { field, fill, h, link, select, setText, setTitle } from "../dom.js";
import { describeFinished, listCard, pageHeading, pager } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get, repeat } from "../server.js";
import { count, listed } from "../words.js";

const RESULTS = [
  ["", "Any result"],
  ["win", "Won"],
  ["draw", "Drawn"],
  ["loss", "Lost"],
  ["forfeit", "Forfeited"],
];

const KINDS = { win: "Wins", draw: "Draws", loss: "Losses", forfeit: "Forfeits" };
const VERSION_OF = { player: "version", opponent: "opponent_version" };
const ANY_VERSION = ["", "Any"];
const SCOPES = [
  ["yes", "Counted"],
  ["no", "All that are stored"],
];

function filters(names, query) {
  const choose = (label, name, choices) => {
    // An opponent and a result are somebody's.
    const disabled = name !== "player" && !query.get("player");
    return field(label, select({ name, disabled }, choices, query.get(name) ?? ""));
  };
  // One who has left the standings may still be named in the address.
  const known = new Set([...names, query.get("player"), query.get("opponent")].filter(Boolean));
  const anyone = [["", "Anyone"], ...[...known].map((name) => [name, name])];
  const chooseVersion = (label, name) => {
    const version = query.get(name);
    if (!version) return null;
    return choose(label, name, [ANY_VERSION, [version, shortHash(version)]]);
  };
  const onchange = ({ target, currentTarget: { elements } }) => {
    elements.opponent.disabled = elements.result.disabled = !elements.player.value;
    const version = elements[VERSION_OF[target.name]];
    if (version) version.value = "";
  };
  return h(
    "form.row.filters",
    { role: "search", onchange },
    choose("Player", "player", anyone),
    chooseVersion("Version", VERSION_OF.player),
    choose("Opponent", "opponent", anyone),
    chooseVersion("Their version", VERSION_OF.opponent),
    choose("Result", "result", RESULTS),
    field("Games", select({ name: "counted" }, SCOPES, query.get("counted"))),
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

/** How many games there are, and why that is not `wanted`, the count in the link to this page. */
function totalText({ games, results }, wanted) {
  const several = ` They count for ${results}, since a bot had several seats.`;
  const lost = wanted - results;
  const gone = ` The link counted ${lost} more, which have been pruned or no longer count.`;
  return `${count(games, "game")}.${results > games ? several : ""}${lost > 0 ? gone : ""}`;
}

export async function show(main, { id, query }) {
  const contest = await get(`/api/leagues/${id}`);
  if (!query.has("counted")) query.set("counted", "yes");
  const standings = contest.report?.standings ?? [];
  const [player, opponent] = [query.get("player"), query.get("opponent")];
  const kind = KINDS[query.get("result")] ?? "Games";
  const title = player
    ? `${kind} of ${player}${opponent ? ` against ${opponent}` : ""}`
    : "All games";
  setTitle(`${title} · ${contest.title}`);
  const total = h("p.hint.total");
  const list = listCard("Games", empty("No game matches"), total);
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
  const refresh = async () => {
    const paths = [`/api/games?${query}`, `/api/game-count?${query}`];
    const [page, counted] = await Promise.all(paths.map((path) => get(path)));
    list.show(page.games.map(describe));
    pages.show(page);
    setText(total, totalText(counted, Number(query.get("of"))));
  };
  return repeat(refresh, 5000);
}
