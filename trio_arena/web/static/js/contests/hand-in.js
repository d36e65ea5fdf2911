// The card on which a member hands in a file, and follows what becomes of it.

import { h, oneAtATime, setText, titledCard } from "../dom.js";
import { dateOf } from "../words.js";
import { Build } from "./build.js";
import { starterLinks } from "./guide.js";
import { upload } from "./upload.js";

export class HandIn {
  #contest;
  #changed;
  #owner;
  #build;
  #file = h("input", { type: "file", required: true, onchange: () => setText(this.#problem, "") });
  #button = h("button.button.primary", "Hand in");
  #progress = h("progress", { hidden: true, "aria-label": "Upload" });
  #problem = h("p.problem", { role: "alert" });
  #deadline = h("p", { hidden: true });
  #form;
  #starters;

  /** `changed` is called when the versions of `entry` have changed. */
  constructor(contest, entry, changed) {
    [this.#contest, this.#changed, this.#owner] = [contest, changed, entry.for];
    this.#build = new Build(changed, entry.for);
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
    );
    this.#starters = h(
      "div.stack",
      h("p.hint", "Nothing to hand in yet? Each of these starters plays as it is."),
      starterLinks(contest),
    );
    const body = h(
      "div.stack.prose",
      this.#deadline,
      this.#form,
      this.#problem,
      this.#starters,
      this.#build.element,
    );
    const whose = h("p.hint", entry.for ? "for " : "as ", h("bdi", entry.name));
    this.element = titledCard("Hand in", whose, body);
    this.#takeDrops();
  }

  /** `versions` are newest first, and `until` is the end of an extension. */
  show({ open, until, versions }) {
    const news = [
      !open && "The contest is closed, so it takes no more versions.",
      until && `This entry’s extension ${open ? "ends" : "ended"} on ${dateOf(until)}, your time.`,
      !open && this.#owner && "As staff, you can still hand in for it.",
    ];
    setText(this.#deadline, news.filter(Boolean).join(" "));
    this.#deadline.hidden = !news.some(Boolean);
    this.#form.hidden = !open && !this.#owner;
    this.#starters.hidden = !open || Boolean(this.#owner) || versions.length > 0;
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
      const progress = (sent) => (this.#progress.value = sent);
      this.#build.follow(await upload(this.#contest, file, progress, this.#owner));
      this.#changed();
    } catch (refusal) {
      this.#build.dismiss();
      setText(this.#problem, refusal.message);
    }
    this.#progress.hidden = true;
    // A browser will not read the same choice again once the file has been edited.
    this.#form.reset();
  }
}
