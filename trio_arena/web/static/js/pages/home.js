import { fill, h, link, setText } from "../dom.js";
import { kept } from "../memory.js";
import { familyOf, poster } from "../parts/art.js";
import {
  describeFinished,
  describeLive,
  describeWaiting,
  listCard,
  pageHeading,
} from "../parts/lists.js";
import { nameField } from "../parts/name.js";
import { empty } from "../parts/notice.js";
import { keepFresh } from "../server.js";
import { addBotsButton } from "../warfare/bots.js";
import { capitalised, count, titleOf } from "../words.js";

const SHOWN = 6;

function gameCard(game, blurb, ...controls) {
  const body = h("div.body", h("h2", titleOf(game)), h("p", blurb), controls);
  return h(
    "section.card.game",
    { "data-family": familyOf(game), "aria-label": titleOf(game) },
    poster(game),
    body,
  );
}

function duelCard(game, page, blurb, bots) {
  const remembered = kept.get(`level ${game}`);
  const chosen = bots.includes(remembered) ? remembered : bots[1];
  const level = (bot) => {
    const onchange = () => kept.set(`level ${game}`, bot);
    const radio = h("input", {
      type: "radio",
      name: "bot",
      value: bot,
      checked: bot === chosen,
      onchange,
    });
    return h("label", radio, h("span", capitalised(bot)));
  };
  return gameCard(
    game,
    blurb,
    h(
      "form",
      { action: page },
      h("fieldset", h("legend", "Bot level, weakest first"), h("div.segments", bots.map(level))),
      h("button.button.primary", "Play a bot"),
    ),
    h("div.pair", link("Play anyone", page), link("Invite a friend", `${page}?invite`)),
  );
}

function warfareCard() {
  const news = h("p.hint", { role: "status" });
  const crowd = h("p.crowd");
  keepFresh("/api/live?system=warfare", ({ games: [game] }) => {
    const players = game?.players.length;
    setText(
      crowd,
      players ? `${count(players, "player")} in this game` : "Nobody is in the game yet",
    );
  });
  return gameCard(
    "warfare",
    "One game for everyone, and no turns. Shoot first, and be the last one standing.",
    h("div.stack", news, crowd, link("Join the battle", "/warfare", ".primary")),
    addBotsButton((text) => setText(news, text)),
  );
}

function joinByCode() {
  const input = h("input.code", {
    name: "room",
    placeholder: "Room code",
    "aria-label": "Room code",
    required: true,
    maxlength: 6,
    autocomplete: "off",
  });
  return h("form.row", { action: "/battleships" }, input, h("button.button.small", "Join"));
}

export function show(main, { site }) {
  const hosts = (name) => site.servers.includes(name);
  const waiting = listCard(
    "Open rooms",
    empty("Nobody is waiting", "Choose “Play anyone” to open a room."),
    hosts("rooms") && joinByCode(),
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
  const battleships = "Hide ten ships, then find and sink the other fleet before yours goes down.";
  const tictactoe = "Three in a row wins. A game takes a minute, and the best bot never loses.";
  fill(
    main,
    pageHeading(
      "Pick a game",
      "Play a bot, a friend, or whoever comes. No account needed.",
      nameField(),
    ),
    h(
      "div.games",
      hosts("rooms") &&
        duelCard("battleships-rooms", "/battleships", battleships, site.bots["battleships-rooms"]),
      hosts("tictactoe") && duelCard("tictactoe", "/tictactoe", tictactoe, site.bots.tictactoe),
      hosts("warfare") && warfareCard(),
    ),
    h("div.lists", waiting.element, live.element, recent.element),
  );
  const follow = (path, card, describe) =>
    keepFresh(path, ({ games }) => card.show(games.map(describe)));
  return Promise.all([
    follow(`/api/live?status=waiting&limit=${SHOWN}`, waiting, describeWaiting),
    follow(`/api/live?status=live&limit=${SHOWN}`, live, describeLive),
    follow(`/api/games?limit=${SHOWN}`, recent, (game) => describeFinished(game, { brief: true })),
  ]);
}
