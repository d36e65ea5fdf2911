// One game's own page: live while it is played, and its replay from then on.
//
// Each module in viewing/ has a Scene: an `element`, `showLive(snapshot)`, `showPosition(moves
// made)` and `describe(move)`. In a replay it is given `rewind()`.

import { fill, h } from "../dom.js";
import { familyOf } from "../parts/art.js";
import { notice } from "../parts/notice.js";
import { copyButton } from "../parts/share.js";
import { deadlineIn, StatusBar } from "../parts/status.js";
import { get, openSocket, sleep } from "../server.js";
import { Slider } from "../viewing/slider.js";
import { ago, count, lineUp, outcome, titleOf } from "../words.js";

const RETRY_MS = 300;

function liveNews({ game, players, turn, away, view, move_count: moves }) {
  const absent = away.map((seat) => players[seat]).join(" and ");
  const now = absent
    ? `waiting for ${absent} to come back`
    : view?.placing
      ? "the fleets are being laid out"
      : turn === null
        ? count(moves, "move")
        : `${players[turn]} to move`;
  return `Live · ${titleOf(game)} · ${now}`;
}

/** Resolves when the feed closes, because the game has ended or the connection is lost. */
function watch(game, scene, status) {
  const actions = [copyButton(() => location.href, ".small")];
  const show = (snapshot) => {
    const deadline = deadlineIn(snapshot.seconds);
    status.show({
      headline: lineUp(snapshot),
      detail: liveNews(snapshot),
      tone: "waiting",
      deadline,
      actions,
    });
    scene.showLive(snapshot);
  };
  show(game);
  return new Promise((closed) => {
    openSocket(`/ws/watch?game=${game.id}`, { received: (text) => show(JSON.parse(text)), closed });
  });
}

function replay(game, scene, status, wanted) {
  const first = scene.firstPosition ?? 0;
  const steps = game.moves.length - first;
  const slider = new Slider(steps, (step) => {
    scene.showPosition(first + step);
    if (steps === 0) return "The game ended before its first move";
    if (step === 0) return `Before the first of ${count(steps, "move")}`;
    const move = game.moves[first + step - 1];
    return `Move ${step} of ${steps}: ${game.players[move.seat]} ${scene.describe(move)}`;
  });
  scene.rewind = () => slider.goTo(0);
  status.element.after(slider.element);
  slider.goTo(wanted ?? steps);
  status.show({
    headline: lineUp(game),
    detail: [outcome(game), titleOf(game.game), ago(game.ended)].join(" · "),
    actions: [copyButton(() => slider.address, ".small")],
  });
}

export async function show(main, { site, id, query }) {
  let game = await get(`/api/games/${id}`);
  const { Scene } = await import(`../viewing/${familyOf(game.game)}.js`);
  const status = new StatusBar(game.game);
  while (game) {
    const scene = new Scene(game, site);
    fill(main, h(scene.narrow ? "div.narrow" : "div", status.element, scene.element));
    if (game.status === "finished") return replay(game, scene, status, query.get("move"));
    await watch(game, scene, status);
    await sleep(RETRY_MS);
    game = await get(`/api/games/${id}`).catch((refusal) => {
      if (refusal.status !== 404) throw refusal;
    });
  }
  fill(main, notice("That game is gone", "It stopped before it had a result."));
}
