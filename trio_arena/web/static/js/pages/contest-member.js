// One member of a contest. The member themselves also hands in here.

import { contestPage, gamesPage, playPage } from "../contests/addresses.js";
import { RatingsChart } from "../contests/chart.js";
import { HandIn } from "../contests/hand-in.js";
import {
  opponentsTable,
  ratedVersions,
  versionName,
  versionsTable,
} from "../contests/member-tables.js";
import { fill, fillFrom, h, link, select, setText, setTitle, titledCard } from "../dom.js";
import { KINDS } from "../leagues/estimates.js";
import { describeFinished, listCard, pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get, passRefusal, post, repeat } from "../server.js";
import { member as signedIn } from "../sign-in.js";
import { ordinal } from "../words.js";

const REFRESH_MS = 4000;
const LOSSES_SHOWN = 5;

const kindOf = ({ standing }) => KINDS.find(({ key }) => standing?.[key] != null) ?? KINDS.at(-1);

function summary(contest, member) {
  const { standing, baseline, version } = member;
  const { key, label, format } = kindOf(member);
  if (!version) return "No bot in play yet";
  if (standing?.[key] == null) return "Waiting for its first games";
  const [low, high] = [standing[`${key}_low`], standing[`${key}_high`]];
  const interval = low == null || high == null ? "" : ` (${format(low)} to ${format(high)})`;
  const facts = [
    `${ordinal(standing.rank)} of ${contest.entrants}`,
    `${label.toLowerCase()} ${format(standing[key])}${interval}`,
    baseline && "one of the host’s baselines",
  ];
  return facts.filter(Boolean).join(" · ");
}

class MemberPage {
  #id;
  #name;
  #asked = 0;
  /** The version whose results are on show. Empty for the one in play. */
  #version = "";
  #handIn;
  #top = h("div");
  #versions = h("div.scrolls.tall");
  #problem = h("p.problem.footnote", { role: "alert" });
  #versionsCard = titledCard("Versions", null, this.#problem, this.#versions);
  #versionChoice = h("div");
  #opponents = h("div.scrolls");
  #chart = new RatingsChart("Rating over time", { alone: true });
  #losses;

  constructor(contest, name) {
    [this.#id, this.#name] = [contest.id, name];
    const own = name === signedIn;
    this.#handIn = own ? new HandIn(contest, () => this.refresh().catch(passRefusal)) : null;
    this.#losses = listCard(
      "Latest lost games",
      empty("No lost games", own && "Each will open with your bot’s log beside its moves."),
      link("All lost games", gamesPage(contest.id, { player: name, result: "loss" }), ".small"),
    );
    const opponents = titledCard("Against each opponent", this.#versionChoice, this.#opponents);
    const columns = h(
      "div.halves",
      h("div.stack.roomy", this.#losses.element, this.#versionsCard),
      h("div.stack.roomy", this.#chart.element, opponents),
    );
    const back = h("a.inline.back", { href: contestPage(contest) }, contest.title);
    this.element = h("div", back, this.#top, h("div.stack.roomy", this.#handIn?.element, columns));
  }

  async refresh() {
    const [id, name, asked] = [this.#id, this.#name, ++this.#asked];
    const which = new URLSearchParams({ name, version: this.#version });
    const lost = new URLSearchParams({ league: id, player: name, result: "loss" });
    const [contest, member, { games }] = await Promise.all([
      get(`/api/contests/${id}`),
      get(`/api/contests/${id}/member?${which}`),
      get(`/api/games?${lost}&limit=${LOSSES_SHOWN}`),
    ]);
    if (asked !== this.#asked) return;
    if (this.#handIn) this.#handIn.element.hidden = !member.versions;
    this.#handIn?.show(contest, member.versions ?? []);
    this.#showHeading(contest, member);
    this.#showVersions(contest, member);
    this.#chart.show({ ranked_by: kindOf(member).key, ratings: { [name]: member.ratings } }, [
      name,
    ]);
    fillFrom(this.#opponents, member.opponents, (opponents) =>
      opponents.length ? opponentsTable(contest, name, opponents) : empty("No games yet"),
    );
    this.#losses.show(games.map((game) => this.#describeLoss(game, member)));
  }

  #showHeading(contest, member) {
    const { name, version } = member;
    const actions = version && [
      link("All games", gamesPage(contest.id, { player: name })),
      link("Play this bot", playPage(contest, name), this.#handIn ? "" : ".primary"),
    ];
    fillFrom(this.#top, summary(contest, member), (text) =>
      pageHeading(name, text, h("div.row.aside", actions)),
    );
  }

  #showVersions(contest, member) {
    const versions = member.versions ?? ratedVersions(member);
    const putInPlay = contest.status === "open" ? (version) => this.#putInPlay(version) : null;
    this.#versionsCard.hidden = member.baseline;
    fillFrom(this.#versions, [versions, member.ratings.at(-1), contest.status], () =>
      versions.length
        ? versionsTable(versions, member.ratings, kindOf(member), putInPlay)
        : empty("No version yet"),
    );
    // A visitor's list has no `status`, and holds only versions that were accepted.
    const earlier = versions.filter((each) => each.accepted ?? !each.status);
    const choices = earlier
      .filter(({ version }) => version !== member.version)
      .map((each) => [each.version, versionName(each)]);
    const onchange = ({ target }) => {
      this.#version = target.value;
      this.refresh().catch(passRefusal);
    };
    const properties = { onchange, "aria-label": "Results of" };
    fillFrom(this.#versionChoice, choices, () =>
      choices.length
        ? select(properties, [["", "The version in play"], ...choices], this.#version)
        : null,
    );
  }

  #describeLoss(game, { name, version }) {
    const played = game.versions?.[game.players.indexOf(name)];
    const mark = played && played !== version && "Earlier version";
    return { ...describeFinished(game), mark, action: this.#handIn ? "See why" : "Replay" };
  }

  async #putInPlay({ number }) {
    try {
      await post(`/actions/contests/${this.#id}/versions/${number}/play`);
      setText(this.#problem, "");
      this.#version = "";
      await this.refresh();
    } catch (refusal) {
      setText(this.#problem, refusal.message);
    }
  }
}

export async function show(main, { id, query }) {
  const wanted = new URLSearchParams({ name: query.get("name") ?? signedIn ?? "" });
  const [contest, { name }] = await Promise.all([
    get(`/api/contests/${id}`),
    get(`/api/contests/${id}/member?${wanted}`),
  ]);
  setTitle(`${name} · ${contest.title}`);
  const page = new MemberPage(contest, name);
  await repeat(() => page.refresh(), REFRESH_MS);
  fill(main, page.element);
}
