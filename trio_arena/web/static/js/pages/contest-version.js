// One version, for its own entry and for the staff: its build's log, and its files.

import { memberPage, versionPage } from "../contests/addresses.js";
import { Build } from "../contests/build.js";
import { listing, shortHash, sizeOf } from "../contests/facts.js";
import { fill, h, link, select, setTitle, titledCard } from "../dom.js";
import { pageHeading } from "../parts/lists.js";
import { empty } from "../parts/notice.js";
import { get } from "../server.js";
import { member } from "../sign-in.js";
import { count, dateOf } from "../words.js";

const LONGEST_SHOWN = 200_000;

async function contentOf(source, file) {
  const address = new URL(source, location.href);
  address.searchParams.set("file", file);
  const reply = await fetch(address).catch(() => null);
  const text = reply?.ok ? await reply.text().catch(() => null) : null;
  if (text === null) return empty("That file could not be fetched", "Try again in a moment.");
  if (text.length > LONGEST_SHOWN || text.includes("\0"))
    return empty("That file is too long to show, or is not text", "It is in the download.");
  return listing(file, text);
}

function filesCard(source, files) {
  const body = h("div.source");
  const choices = files.map((file) => [file, file]);
  const likely = files.find((file) => /^bot\.(py|js|java|cpp)$/i.test(file));
  const choice = select({ "aria-label": "File", onchange: showFile }, choices, likely);

  async function showFile() {
    const file = choice.value;
    const content = await contentOf(source, file);
    if (file === choice.value) fill(body, content);
  }

  showFile();
  return titledCard("Source", choice, body);
}

export async function show(main, { id, query }) {
  const number = location.pathname.split("/").at(-1);
  setTitle(`Version ${number}`);
  if (member === null)
    return fill(main, pageHeading("A version", "Only its owner can see it. Sign in first."));
  const owner = query.get("for");
  const version = await get(`/api${versionPage({ contest: id, number }, owner)}`);
  const source = `/api${versionPage(version, owner, "/source")}`;
  const facts = [
    dateOf(version.submitted),
    count(version.files.length, "file"),
    `${sizeOf(version.bytes)} packed`,
    `hash ${shortHash(version.version)}`,
    ...(version.in_play ? ["in play"] : []),
  ];
  const build = new Build(() => {}, owner);
  build.follow(version);
  const download = h("div.row.aside", link("Download as a zip", source));
  fill(
    main,
    h("a.inline.back", { href: memberPage({ id }, version.entry) }, version.entry),
    pageHeading(`Version ${version.number}`, facts.join(" · "), download),
    h(
      "div.stack.roomy",
      titledCard("Build and trial game", null, h("div.prose", build.element)),
      filesCard(source, version.files),
    ),
  );
}
