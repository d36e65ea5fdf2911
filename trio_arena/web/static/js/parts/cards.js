// A game's card on the home page, from which it is started.

import { artOf } from "../catalog.js";
import { h, link, setText } from "../dom.js";
import { memory } from "../memory.js";
import { changedOptions, optionFields } from "../scenes/options.js";
import { keepFresh } from "../server.js";
import { botLabel, count } from "../words.js";

function levels({ name, bots }) {
  const remembered = memory.get(`level ${name}`);
  const chosen = bots.includes(remembered) ? remembered : (bots[1] ?? bots[0]);
  const level = (bot) => {
    const onchange = () => memory.set(`level ${name}`, bot);
    const checked = bot === chosen;
    const radio = h("input", { type: "radio", name: "bot", value: bot, checked, onchange });
    return h("label", radio, h("span", botLabel(bot)));
  };
  return h(
    "fieldset",
    { hidden: bots.length < 2 },
    h("legend", "Bot level, weakest first"),
    h("div.segments", bots.map(level)),
  );
}

/** For a game with seats: against a bot, whoever comes or a friend, with the options chosen. */
function seatControls(game) {
  const addressFor = (...more) => {
    const address = new URL(game.page, location.href);
    for (const [name, value] of [...changedOptions(form), ...more])
      address.searchParams.set(name, value);
    return address.pathname + address.search;
  };
  const [anyone, friend] = [link("Play anyone", ""), link("Invite a friend", "")];
  const oninput = () => ([anyone.href, friend.href] = [addressFor(), addressFor(["invite", ""])]);
  const onsubmit = (event) => {
    event.preventDefault();
    location.assign(addressFor(["bot", new FormData(form).get("bot")]));
  };
  const onclick = (event) => form.reportValidity() || event.preventDefault();
  const fields = optionFields(game);
  const form = h(
    "form",
    { onsubmit, oninput },
    fields.length > 0 && h("div.options", fields),
    levels(game),
    h("button.button.primary", "Play a bot"),
    h("div.pair", { onclick }, anyone, friend),
  );
  oninput();
  return form;
}

/** For a game that anyone may join at any time. */
function crowdControls({ name, page }) {
  const crowd = h("p.crowd");
  keepFresh(`/api/live?system=${name}`, ({ games: [game] }) => {
    const players = game?.players.length;
    const text = players ? `${count(players, "player")} in this game` : "Nobody is in the game yet";
    setText(crowd, text);
  });
  const buttons = [
    link("Join the battle", page, ".primary"),
    link("Join with bots", `${page}?bots`),
  ];
  return h("div.stack", crowd, buttons);
}

export function gameCard(game) {
  const controls = game.seats === null ? crowdControls(game) : seatControls(game);
  return h(
    "section.card.game",
    { "data-family": game.family, "aria-label": game.title },
    artOf(game).poster(game),
    h("div.body", h("h2", game.title), h("p", game.blurb), controls),
  );
}
