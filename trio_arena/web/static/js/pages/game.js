// One game's own page: live while it is played, and its replay from then on.

import { gameOf, stakeOf } from "../catalog.js";
import { contestPage, memberPage } from "../contests/addresses.js";
import { fill, h, link } from "../dom.js";
import { notice } from "../parts/notice.js";
import { copyButton } from "../parts/share.js";
import { deadlineIn, StatusBar } from "../parts/status.js";
import { optionsText } from "../scenes/options.js";
import { get, openSocket, sleep } from "../server.js";
import { member } from "../sign-in.js";
import { logsHint, logsOf } from "../viewing/logs.js";
import { Replay, viewerFor } from "../viewing/replay.js";
import { ago, count, lineUp, listed, namesOf, outcome } from "../words.js";

const RETRY_MS = 300;
const CHANGED_RULES =
  "The rules have changed since this game was played, so only its moves are shown.";

function liveNews(snapshot, viewer) {
  const names = namesOf(snapshot.players);
  const who = (seats) => listed(seats.map((seat) => names[seat]));
  const { due, out, move_count: moves } = snapshot;
  const away = snapshot.away.filter((seat) => !out.includes(seat));
  const playing = due.length ? `${who(due)} to move` : count(moves, "move");
  const now = away.length ? `waiting for ${who(away)} to come back` : viewer.phase?.(snapshot);
  return `Live · ${gameOf(snapshot).title} · ${now || playing}`;
}

/** Resolves when the feed closes, because the game has ended or the connection is lost. */
function watch(game, viewer, status) {
  const actions = [copyButton(() => location.href, ".small")];
  const show = (snapshot) => {
    status.show({
      headline: lineUp(snapshot),
      detail: liveNews(snapshot, viewer),
      tone: "waiting",
      deadline: deadlineIn(snapshot.seconds),
      actions,
    });
    viewer.showLive(snapshot);
  };
  show(game);
  return new Promise((closed) => {
    openSocket(`/ws/watch?game=${game.id}`, { received: (text) => show(JSON.parse(text)), closed });
  });
}

function wayBack({ league: id }, site, log) {
  if (!site.contests.includes(id)) return id && link("Standings", `/leagues/${id}`, ".small");
  if (log?.seat !== undefined) return link("Your page", memberPage({ id }, member), ".small");
  return link("Contest", contestPage({ id }), ".small");
}

export async function show(main, { site, id, query }) {
  let game = await get(`/api/games/${id}`);
  const status = new StatusBar(gameOf(game));
  status.element.classList.add("of-others");
  const about = h("p.hint.centred.about", gameOf(game).blurb, " ", optionsText(game.options));
  while (game) {
    const viewer = await viewerFor(game, site);
    if (game.status === "finished") {
      const log = await logsOf(game, viewer.firstPosition ?? 0);
      const start = { move: query.get("move"), seat: query.get("seat") ?? log?.seat };
      const replay = new Replay(game, viewer, { ...start, annotate: log?.annotate });
      const parts = [replay.element, log?.element ?? logsHint(game, site)];
      if (log?.urgent) parts.reverse();
      if (game.changed_rules) parts.unshift(h("p.problem.centred", CHANGED_RULES));
      fill(main, status.element, parts, about);
      return status.show({
        headline: lineUp(game),
        detail: [outcome(game, stakeOf(gameOf(game))), gameOf(game).title, ago(game.ended)].join(
          " · ",
        ),
        actions: [wayBack(game, site, log), copyButton(() => replay.address, ".small")],
      });
    }
    fill(main, h(viewer.narrow ? "div.narrow" : "div", status.element, viewer.element, about));
    await watch(game, viewer, status);
    await sleep(RETRY_MS);
    game = await get(`/api/games/${id}`).catch((refusal) => {
      if (refusal.status !== 404) throw refusal;
    });
  }
  fill(main, notice("That game is gone", "It stopped before it had a result."));
}
