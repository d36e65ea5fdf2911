// Ratings over time. A few bots at a time have a line with a colour and a name.

import { fill, fillFrom, h, select, setText, svg, titledCard } from "../dom.js";
import { axisOver, KINDS } from "../leagues/estimates.js";
import { clamp } from "../parts/arrows.js";
import { empty } from "../parts/notice.js";
import { passRefusal } from "../server.js";
import { dateOf } from "../words.js";

export const COLOURS = 6;
const TIME_TICKS = [0, 0.5, 1];
const KEY_STEP = 0.05;
const [MINUTE, HOUR, DAY] = [60, 3600, 86400];

function timeLabel(time, span) {
  const day = span > DAY / 2 && { day: "numeric", month: "short" };
  const hour = span < 4 * DAY && { hour: "2-digit", minute: "2-digit" };
  const second = span < HOUR / 6 && { second: "2-digit" };
  return new Date(time * 1000).toLocaleString("en-GB", { ...day, ...hour, ...second });
}

/** Places on the plot, in percent from its top left corner. */
function scalesFor(points, values) {
  const times = points.map(({ at }) => at);
  // Months of points are too many to pass to `Math.min` as arguments.
  const ends = (all) => [Math.min, Math.max].map((end) => all.reduce((a, b) => end(a, b)));
  const [first, latest] = ends(times);
  // A little time after the latest point, or its value would have no length.
  const after = clamp(Date.now() / 1000 - latest, 1, Math.max(MINUTE, (latest - first) / 20));
  const last = latest + after;
  const { ticks, place } = axisOver(ends(values));
  return {
    ticks,
    span: last - first,
    timeAt: (share) => first + share * (last - first),
    x: (time) => ((time - first) / (last - first)) * 100,
    y: (value) => 100 - clamp(parseFloat(place(value)), 0, 100),
  };
}

/** The corners of a line through each point's `key`. A value holds until the next one. */
function corners(points, key, { x, y }) {
  const known = points.filter((point) => point[key] != null);
  const step = (point, index) => {
    const ends = [x(point.at), known[index + 1] ? x(known[index + 1].at) : 100];
    return ends.map((end) => `${end.toFixed(2)},${y(point[key]).toFixed(2)}`);
  };
  return known.flatMap(step);
}

export class RatingsChart {
  /** Pairs of a name and its points. */
  #lines = new Map();
  /** The names that have a colour, each with its number. */
  #colours = new Map();
  #picked = false;
  #kind;
  #scales;
  /** How far along the time axis the legend reads, from 0 to 1. Null is the present. */
  #share = null;
  #alone;
  #load;
  #choices = [];
  #drawing = h("div.drawing");
  #cursor = h("i.cursor", { hidden: true });
  #when = h("p.hint", { "aria-live": "polite" });
  #legend = h("ul.line-names");
  #more = h("div");
  #nothing = empty("No ratings yet", "They appear once the ladder has played some games.");
  #plot = h(
    "div.plot-area",
    {
      tabindex: 0,
      role: "group",
      "aria-label": "Chart. The left and right arrows read out earlier values",
      onpointermove: (event) => this.#point(event),
      onpointerleave: () => this.#readAt(null),
      onblur: () => this.#readAt(null),
      onkeydown: (event) => this.#steer(event),
    },
    this.#drawing,
    this.#cursor,
  );
  #body = h("div.ratings-chart", { hidden: true }, this.#plot, this.#when, this.#legend);

  /**
   * With `alone` it is one bot's chart, which shows its interval and where each version began.
   * `load` is given a name that the reader picks and that has no line, and must `show` it.
   */
  constructor(title, { alone = false, load = null } = {}) {
    [this.#alone, this.#load] = [alone, load];
    this.element = titledCard(title, this.#more, this.#nothing, this.#body);
  }

  /** `lines` has each name's points. The first `favourites` have the colours, until others are picked. */
  show(rankedBy, lines, favourites) {
    this.#lines = new Map([...lines].filter(([, points]) => points.length));
    this.#choices = favourites;
    this.#kind = KINDS.find(({ key }) => key === rankedBy);
    const wanted = this.#picked ? this.#colours.keys() : new Set(favourites);
    const names = [...wanted].filter((name) => this.#lines.has(name)).slice(0, COLOURS);
    for (const name of this.#colours.keys()) if (!names.includes(name)) this.#colours.delete(name);
    for (const name of names) this.#colour(name);
    this.#body.hidden = this.#lines.size === 0;
    this.#nothing.hidden = !this.#body.hidden;
    if (!this.#body.hidden) this.#draw();
  }

  /** If no colour is free, take the second name's: the first is the reader or the leader. */
  #colour(name) {
    if (this.#colours.has(name)) return;
    if (this.#colours.size === COLOURS) this.#colours.delete([...this.#colours.keys()][1]);
    const taken = [...this.#colours.values()];
    const free = [...Array(COLOURS).keys()].find((colour) => !taken.includes(colour));
    this.#colours.set(name, free);
  }

  async #pick(name) {
    if (!this.#lines.has(name)) await this.#load(name).catch(passRefusal);
    if (!this.#lines.has(name)) return;
    this.#picked = true;
    if (!this.#colours.delete(name)) this.#colour(name);
    this.#draw();
  }

  #draw() {
    const points = [...this.#lines.values()].flat();
    // A new version's first interval is so wide that it would flatten all the rest.
    const { low, high } = this.#alone ? points.at(-1) : {};
    const values = [...points.map(({ rating }) => rating), low, high];
    const scales = scalesFor(points, values.filter(Number.isFinite));
    this.#scales = scales;
    const line = (name) =>
      svg("polyline", {
        points: corners(this.#lines.get(name), "rating", scales).join(" "),
        "data-line": this.#colours.get(name),
      });
    const others = [...this.#lines.keys()].filter((name) => !this.#colours.has(name));
    const band = () => [
      ...corners(points, "high", scales),
      ...corners(points, "low", scales).reverse(),
    ];
    const beginsVersion = (point, index) => point.version !== points[index - 1]?.version;
    const mark = ({ at, rating }) =>
      h("b", { "--x": `${scales.x(at)}%`, "--y": `${scales.y(rating)}%` });
    const tip = ([name, colour]) => {
      const { rating } = this.#lines.get(name).at(-1);
      return h("b", { "data-line": colour, "--x": "100%", "--y": `${scales.y(rating)}%` });
    };
    fill(
      this.#drawing,
      scales.ticks.map((tick) => h("div.level", { "--y": `${scales.y(tick)}%` }, h("span", tick))),
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
        this.#alone && svg("polygon", { points: band().join(" ") }),
        [...others, ...this.#colours.keys()].map(line),
      ),
      this.#alone ? points.filter(beginsVersion).map(mark) : [...this.#colours].map(tip),
      h(
        "div.times",
        TIME_TICKS.map((share) => h("span", timeLabel(scales.timeAt(share), scales.span))),
      ),
    );
    const unpicked = this.#choices.filter((name) => !this.#colours.has(name));
    const choices = unpicked.toSorted().map((name) => [name, name]);
    const onchange = ({ target }) => this.#pick(target.value);
    const properties = { onchange, "aria-label": "Pick out a bot", "data-key": "pick" };
    fillFrom(this.#more, choices, () =>
      choices.length ? select(properties, [["", "Pick out a bot"], ...choices], "") : null,
    );
    this.#readAt(this.#share);
  }

  #point({ clientX }) {
    const { left, width } = this.#plot.getBoundingClientRect();
    this.#readAt(clamp((clientX - left) / width, 0, 1));
  }

  #steer(event) {
    const by = { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[event.key];
    if (!by) return;
    event.preventDefault();
    this.#readAt(clamp((this.#share ?? 1) + by, 0, 1));
  }

  #readAt(share) {
    this.#share = share;
    this.#cursor.hidden = share === null;
    this.#cursor.style.setProperty("--x", `${share * 100}%`);
    const time = share === null ? Infinity : this.#scales.timeAt(share);
    const key = this.#alone
      ? "The band is a 95% interval, and each ring a new version."
      : "Point at the chart for earlier values.";
    setText(this.#when, share === null ? key : `On ${dateOf(time)}:`);
    const read = ([name, colour]) => {
      const point = this.#lines.get(name).findLast(({ at }) => at <= time);
      return [name, colour, point ? this.#kind.format(point.rating) : "–"];
    };
    const item = ([name, colour, value]) => {
      const words = [h("i"), h("bdi", name), h("strong", value)];
      if (this.#alone) return h("li", h("span", { "data-line": colour }, words));
      const properties = { type: "button", title: "Take its colour away", "data-key": name };
      const onclick = () => this.#pick(name);
      return h("li", h("button", { ...properties, "data-line": colour, onclick }, words));
    };
    fillFrom(this.#legend, [...this.#colours].map(read), (items) => items.map(item));
  }
}
