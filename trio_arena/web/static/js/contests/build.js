// A version's way through its build and its trial game, followed as it happens.

import { fillFrom, h, setText } from "../dom.js";
import { get, sleep } from "../server.js";
import { versionPage } from "./addresses.js";
import { listing } from "./facts.js";

const LOOK_MS = 1000;
const STEPS = [
  ["waiting", "Stored", "is stored, and waits its turn. You need not stay on this page."],
  ["building", "Build", "is being built."],
  ["trial", "Trial game", "is playing a trial game."],
];
const VERDICTS = {
  accepted: "was accepted.",
  failed: "was not accepted. Its log says why.",
};

export class Build {
  #followed = null;
  #decided;
  #owner;
  #dismissed = false;
  #steps = h("ol.stages");
  #news = h("p", { role: "status" });
  #log = h("div");
  element = h("div.stack.build", { hidden: true }, this.#news, this.#steps, this.#log);

  /** `decided` is called with a version once it has its verdict. Staff name the `owner`. */
  constructor(decided, owner = null) {
    [this.#decided, this.#owner] = [decided, owner];
  }

  /** Hide it until a later version comes, so that its verdict is not taken for another's. */
  dismiss() {
    this.#dismissed = this.element.hidden = true;
  }

  /** Follow `version`, unless it or a later one is followed already. */
  async follow(version) {
    if (this.#followed >= version.number) return;
    [this.#followed, this.#dismissed] = [version.number, false];
    if (version.accepted === null) this.#show(version);
    for (;;) {
      const now = await get(`/api${versionPage(version, this.#owner)}`).catch((refusal) => {
        setText(this.#news, refusal.message);
      });
      if (this.#followed !== version.number) return;
      if (!now) return void (this.#followed = null);
      this.#show(now);
      if (now.accepted !== null) return this.#decided(now);
      await sleep(LOOK_MS);
    }
  }

  #show({ number, status, log, blocked }) {
    const at = STEPS.findIndex(([name]) => name === status);
    const step = ([, label], index) =>
      h("li", { "aria-current": index === at && "step", "data-done": index < at }, label);
    this.element.hidden = this.#dismissed;
    this.element.dataset.status = status;
    this.#steps.hidden = at < 0 || Boolean(blocked);
    fillFrom(this.#steps, status, () => STEPS.map(step));
    const news = blocked ? `is stored. ${blocked}.` : (VERDICTS[status] ?? STEPS[at][2]);
    setText(this.#news, `Version ${number} ${news}`);
    this.#log.hidden = !log;
    fillFrom(this.#log, log ?? "", () => listing("Build log", log));
  }
}
