import { gameOf } from "../catalog.js";
import { describeContest } from "../contests/facts.js";
import { fill, h, link } from "../dom.js";
import { gameCard } from "../parts/cards.js";
import {
  describeFinished,
  describeLive,
  describeWaiting,
  listCard,
  pageHeading,
} from "../parts/lists.js";
import { nameField } from "../parts/name.js";
import { empty } from "../parts/notice.js";
import { seatsInPlay } from "../seats.js";
import { get, keepFresh, repeat } from "../server.js";
import { lineUp } from "../words.js";

const SHOWN = 4;
// The lists come after this many games' cards, so that they stay near the top.
const CARDS_FIRST = 3;

function joinByCode() {
  const input = h("input.code", {
    name: "room",
    placeholder: "Room code",
    "aria-label": "Room code",
    required: true,
    autocomplete: "off",
  });
  return h("form.row", { action: "/join" }, input, h("button.button.small", "Join"));
}

function describeSeat(seat) {
  const game = gameOf(seat);
  const now = seat.status === "waiting" ? "waiting for others" : seat.due ? "your turn" : "in play";
  const facts = [lineUp(seat), now];
  return {
    key: seat.address,
    href: seat.address,
    game,
    title: game.title,
    facts,
    action: "Go back",
  };
}

export function show(main, { site, query }) {
  const missing = query.get("no-room");
  const yours = listCard("Your games");
  yours.element.classList.add("yours");
  yours.element.hidden = true;
  const contests = listCard("Contests");
  contests.element.classList.add("yours");
  contests.element.hidden = site.contests.length === 0;
  const waiting = listCard(
    "Open rooms",
    empty("Nobody is waiting", "Choose “Play anyone” to open a room."),
    joinByCode(),
  );
  const live = listCard(
    "Live games",
    empty("No game is on", "Start two bots, and watch them play."),
    link("Start two bots", "/watch", ".small"),
  );
  const recent = listCard(
    "Latest replays",
    empty("No replays yet", "Finished games appear here."),
    link("All replays", "/games", ".small"),
  );
  const cards = site.games.filter((game) => game.page).map(gameCard);
  const lists = h("div.lists", waiting.element, live.element, recent.element);
  fill(
    main,
    pageHeading(
      "Pick a game",
      "Play a bot, a friend, or whoever comes. No account needed.",
      nameField(),
    ),
    missing !== null &&
      h("p.problem.missing", { role: "alert" }, `There is no room with the code “${missing}”.`),
    contests.element,
    yours.element,
    h("div.games", cards.toSpliced(CARDS_FIRST, 0, lists)),
  );
  const follow = (path, card, describe) =>
    keepFresh(path, ({ games }) => card.show(games.map(describe)));
  return Promise.all([
    site.contests.length > 0 &&
      get("/api/contests").then((all) => contests.show(all.contests.map(describeContest))),
    repeat(async () => {
      const seats = await seatsInPlay();
      yours.show(seats.map(describeSeat));
      yours.element.hidden = seats.length === 0;
    }),
    follow(`/api/live?status=waiting&limit=${SHOWN}`, waiting, describeWaiting),
    follow(`/api/live?status=live&limit=${SHOWN}`, live, describeLive),
    follow(`/api/games?leagues=no&limit=${SHOWN}`, recent, describeFinished),
  ]);
}
