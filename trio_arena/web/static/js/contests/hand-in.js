// The card on which a member hands in a file, and follows what becomes of it.

import { h, oneAtATime, setText, titledCard } from "../dom.js";
import { member } from "../sign-in.js";
import { Build } from "./build.js";
import { starterLinks } from "./guide.js";
import { upload } from "./upload.js";

export class HandIn {
  #contest;
  #changed;
  #build;
  #file = h("input", { type: "file", required: true, onchange: () => setText(this.#problem, "") });
  #button = h("button.button.primary", "Hand in");
  #progress = h("progress", { hidden: true, "aria-label": "Upload" });
  #problem = h("p.problem", { role: "alert" });
  #closed = h("p", { hidden: true }, "The contest is closed, so it takes no more versions.");
  #form;
  #starters;

  /** `changed` is called when the member's versions have changed. */
  constructor(contest, changed) {
    [this.#contest, this.#changed] = [contest, changed];
    this.#build = new Build(changed);
    const kinds = "One .py, .js, .java or .cpp file, or a zip of your bot’s folder";
    this.#form = h(
      "form.stack",
      { onsubmit: oneAtATime(() => this.#send()) },
      h(
        "div.drop",
        h("label.field", h("span", `${kinds}, up to ${contest.limits.upload_mb} MiB`), this.#file),
        this.#button,
      ),
      this.#progress,
      this.#problem,
    );
    this.#starters = h(
      "div.stack",
      h("p.hint", "Nothing to hand in yet? Each of these starters plays as it is."),
      starterLinks(contest),
    );
    const body = h(
      "div.stack.prose",
      this.#closed,
      this.#form,
      this.#starters,
      this.#build.element,
    );
    this.element = titledCard("Hand in", h("p.hint", "as ", h("bdi", member)), body);
    this.#takeDrops();
  }

  /** `versions` are the member's own, newest first. */
  show({ status }, versions) {
    this.#form.hidden = status !== "open";
    this.#closed.hidden = status === "open";
    this.#starters.hidden = status !== "open" || versions.length > 0;
    if (versions.length) this.#build.follow(versions[0]);
  }

  /** Anywhere on the page, since a file that missed the card would replace the page. */
  #takeDrops() {
    const withFiles = (handle) => (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      this.#form.toggleAttribute("data-dragging", event.type === "dragover");
      handle(event.dataTransfer.files);
    };
    const choose = (files) => {
      setText(this.#problem, files.length > 1 ? "Put several files into one zip first." : "");
      if (files.length !== 1) return;
      this.#file.files = files;
      this.#button.focus();
    };
    for (const type of ["dragover", "dragleave"])
      addEventListener(
        type,
        withFiles(() => {}),
      );
    addEventListener("drop", withFiles(choose));
  }

  async #send() {
    const [file] = this.#file.files;
    setText(this.#problem, "");
    Object.assign(this.#progress, { hidden: false, value: 0 });
    try {
      this.#build.follow(
        await upload(this.#contest, file, (sent) => (this.#progress.value = sent)),
      );
      this.#changed();
    } catch (refusal) {
      setText(this.#problem, refusal.message);
    }
    this.#progress.hidden = true;
    // A browser will not read the same choice again once the file has been edited.
    this.#form.reset();
  }
}
