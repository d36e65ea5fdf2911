// One entry of a contest. Its own members, and the staff, also hand in and see its marks here.

import { contestPage, gamesPage, playPage } from "../contests/addresses.js";
import { RatingsChart } from "../contests/chart.js";
import { HandIn } from "../contests/hand-in.js";
import { MarksCard } from "../contests/marks.js";
import {
  opponentsTable,
  versionName,
  versionsOf,
  versionsTable,
} from "../contests/member-tables.js";
import { settingsCard } from "../contests/settings.js";
import { fill, fillFrom, h, link, select, setText, setTitle, titledCard } from "../dom.js";
import { KINDS } from "../leagues/estimates.js";
import { describeFinished, listCard, pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get, passRefusal, post, repeat } from "../server.js";
import { member as signedIn } from "../sign-in.js";
import { listed, ordinal } from "../words.js";

const REFRESH_MS = 4000;
const LOSSES_SHOWN = 5;
const MOST = { points: 60, opponents: 40 };
const SO_FAR = "These games are the ladder’s, with a 95% interval. The finals decide.";
const ONE_SCALE = "All versions are rated on one scale, by all their games, with a 95% interval.";

const kindOf = ({ standing }) => KINDS.find(({ key }) => standing?.[key] != null) ?? KINDS.at(-1);

function onLadder(contest, entry) {
  const { standing, baseline, version } = entry;
  const { key, label, format } = kindOf(entry);
  if (!version) return "No bot in play yet";
  if (standing?.[key] == null) return entry.final ? "" : "Waiting for its first games";
  const [low, high] = [standing[`${key}_low`], standing[`${key}_high`]];
  const interval = low == null || high == null ? "" : ` (${format(low)} to ${format(high)})`;
  const facts = [
    `${ordinal(standing.rank)} of ${contest.entrants} on the ladder`,
    `${label.toLowerCase()} ${format(standing[key])}${interval}`,
    baseline && "one of the host’s baselines",
  ];
  return facts.filter(Boolean).join(" · ");
}

/** The final place and the mark, once there are any. */
function inFinals(contest, { final, mark }) {
  const marked = mark?.mark != null;
  const facts = [
    final && `Final place: ${ordinal(final.rank)} of ${final.of}`,
    marked && `Mark: ${mark.mark} of ${contest.marks.out_of}`,
    mark?.pending && (marked ? "This may yet change" : "The mark is yet to come"),
  ];
  return facts.filter(Boolean).join(" · ");
}

class EntryPage {
  #id;
  #name;
  #asked = 0;
  /** The version whose results are on show. Empty for the one in play. */
  #version = "";
  /** What the staff add to an address, to act for this entry. */
  #for;
  #handIn;
  #top = h("div");
  #mark = new MarksCard("Marks in the finals");
  #baselines = new MarksCard("Against the baselines");
  #versions = h("div.scrolls.tall");
  #problem = h("p.problem.footnote", { role: "alert" });
  #versionChoice = h("div");
  #versionsCard;
  #opponents = h("div.scrolls.tall");
  #mostMet = h("p.hint");
  #chart = new RatingsChart("Rating over time", { alone: true });
  #losses;

  constructor(contest, entry) {
    const { name, versions, own } = entry;
    [this.#id, this.#name, this.#for] = [contest.id, name, entry.for];
    this.#handIn = versions && new HandIn(contest, entry, () => this.refresh().catch(passRefusal));
    this.#losses = listCard(
      "Latest lost games",
      empty("No lost games", own && "Each will open with your bot’s log beside its moves."),
      link("All lost games", gamesPage(contest.id, { player: name, result: "loss" }), ".small"),
    );
    const scale = h("p.hint.footnote", ONE_SCALE);
    this.#versionsCard = titledCard(
      "Versions",
      this.#versionChoice,
      this.#problem,
      this.#versions,
      scale,
    );
    const opponents = titledCard("Against each opponent", this.#mostMet, this.#opponents);
    const settings = own && settingsCard(contest, entry);
    const columns = h(
      "div.halves",
      h("div.stack.roomy", this.#baselines.element, this.#versionsCard, this.#losses.element),
      h("div.stack.roomy", this.#chart.element, opponents, settings),
    );
    const back = h("a.inline.back", { href: contestPage(contest) }, contest.title);
    const cards = h("div.stack.roomy", this.#mark.element, this.#handIn?.element, columns);
    this.element = h("div", back, this.#top, cards);
  }

  async refresh() {
    const [id, name, asked] = [this.#id, this.#name, ++this.#asked];
    const which = new URLSearchParams({ name, version: this.#version, ...MOST });
    const lost = new URLSearchParams({ league: id, player: name, result: "loss" });
    const [contest, entry, { games }] = await Promise.all([
      get(`/api/contests/${id}`),
      get(`/api/contests/${id}/member?${which}`).catch((refusal) => this.#whenGone(refusal)),
      get(`/api/games?${lost}&limit=${LOSSES_SHOWN}`),
    ]);
    if (asked !== this.#asked) return;
    // The session has ended elsewhere, or the member has left this team.
    if (this.#handIn && !entry.versions) return location.reload();
    const versions = versionsOf(entry);
    const shown = versions.find((each) => each.version === (this.#version || entry.version));
    const about = shown ? versionName(shown) : "";
    this.#handIn?.show(entry);
    this.#showHeading(contest, entry);
    this.#mark.show(contest, entry.mark?.baselines ?? [], `Version ${entry.mark?.version}`, "");
    const isMarked = entry.mark && !entry.mark.pending && !this.#version;
    this.#baselines.show(contest, isMarked ? [] : (entry.baselines ?? []), about, SO_FAR);
    this.#showVersions(entry, versions);
    this.#chart.show(kindOf(entry).key, new Map([[name, entry.ratings]]), [name]);
    const [{ opponents }, version] = [entry, this.#version || entry.version];
    const cut = opponents.length === MOST.opponents && `the ${MOST.opponents} that it met most`;
    setText(this.#mostMet, [about, cut].filter(Boolean).join(", "));
    fillFrom(this.#opponents, [opponents, version], () =>
      opponents.length ? opponentsTable(contest, name, version, opponents) : empty("No games yet"),
    );
    this.#losses.show(games.map((game) => this.#describeLoss(game, entry)));
  }

  /** The entry has been renamed or removed. With no name, this address shows the reader's own. */
  #whenGone(refusal) {
    if (refusal.status === 404)
      location.replace(this.#handIn && !this.#for ? location.pathname : location.href);
    throw refusal;
  }

  #showHeading(contest, entry) {
    const { name, version, members = [] } = entry;
    const actions = version && [
      link("All games", gamesPage(contest.id, { player: name })),
      link("Play this bot", playPage(contest, name), this.#handIn ? "" : ".primary"),
    ];
    const people = members.filter((each) => each !== name);
    const facts = [
      inFinals(contest, entry),
      onLadder(contest, entry),
      people.length ? listed(people) : "",
    ];
    fillFrom(this.#top, facts, ([final, ...rest]) => {
      const lines = [final && h("strong.final", final), rest.filter(Boolean).join(" · ")];
      return pageHeading(name, lines, h("div.row.aside", actions));
    });
  }

  #showVersions(entry, versions) {
    const putInPlay = entry.open || this.#for ? (version) => this.#putInPlay(version) : null;
    this.#versionsCard.hidden = entry.baseline;
    fillFrom(this.#versions, [versions, entry.open], () =>
      versions.length
        ? versionsTable(versions, kindOf(entry), this.#for, putInPlay)
        : empty("No version yet"),
    );
    const earlier = versions.filter(({ games, version }) => games && version !== entry.version);
    const choices = [
      ...new Map(
        earlier.map((each) => [each.version, `Results of ${versionName(each).toLowerCase()}`]),
      ),
    ];
    const onchange = ({ target }) => {
      this.#version = target.value;
      this.refresh().catch(passRefusal);
    };
    const all = [["", "Results of the one in play"], ...choices];
    fillFrom(this.#versionChoice, [choices, this.#version], () =>
      choices.length
        ? select(
            { onchange, "aria-label": "Results of", "data-key": "results" },
            all,
            this.#version,
          )
        : null,
    );
  }

  #describeLoss(game, { name, version }) {
    const played = game.versions?.[game.players.indexOf(name)];
    const mark = played && played !== version && "Earlier version";
    return { ...describeFinished(game), mark, action: this.#handIn ? "See why" : "Replay" };
  }

  async #putInPlay({ number }) {
    const query = new URLSearchParams({ for: this.#for ?? "" });
    try {
      await post(`/actions/contests/${this.#id}/versions/${number}/play?${query}`);
      setText(this.#problem, "");
      this.#version = "";
      await this.refresh();
    } catch (refusal) {
      setText(this.#problem, refusal.message);
    }
  }
}

export async function show(main, { id, query }) {
  const name = query.get("name") ?? signedIn ?? "";
  const [contest, entry] = await Promise.all([
    get(`/api/contests/${id}`),
    get(`/api/contests/${id}/member?${new URLSearchParams({ name, points: 1, opponents: 0 })}`),
  ]);
  setTitle(`${entry.name} · ${contest.title}`);
  const page = new EntryPage(contest, entry);
  await repeat(() => page.refresh(), REFRESH_MS);
  fill(main, page.element);
}
