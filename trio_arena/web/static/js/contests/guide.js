// What a newcomer to a contest must know: the rules, the limits, and how to enter.

import { h, titledCard } from "../dom.js";
import { optionsText } from "../scenes/options.js";
import { member } from "../sign-in.js";
import { count } from "../words.js";
import { contestPage, memberPage } from "./addresses.js";
import { listing } from "./facts.js";
import { ruleText } from "./marks.js";

const LANGUAGES = { python: "Python", javascript: "JavaScript", java: "Java", cpp: "C++" };

/** Plain text, whose paragraphs are parted by empty lines. Lists and tables keep their lines. */
export function paragraphs(text) {
  const paragraph = (lines) => h(/\n(\s|[-*] |\d+\. )/.test(lines) ? "p.lines" : "p", lines);
  return text.trim()
    ? text
        .trim()
        .split(/\n\s*\n/)
        .map(paragraph)
    : [];
}

export function starterLinks({ starters }) {
  const starter = ({ language, file, url }) =>
    h("a.button.small", { href: url, download: file }, LANGUAGES[language] ?? language);
  return h("div.row.wraps", { role: "group", "aria-label": "Starters" }, starters.map(starter));
}

export function howToEnter(contest) {
  const step = (title, ...more) => h("li", h("h3", title), more);
  const yourPage = member
    ? h("a.inline", { href: memberPage(contest, member) }, "your page")
    : "your page";
  const address = location.origin + contestPage(contest);
  const command = `trio-arena submit FOLDER --to ${address} --token TOKEN`;
  const steps = h(
    "ol.steps",
    step("Take a starter", h("p", "Each is one file, and plays as it is."), starterLinks(contest)),
    step(
      "Make it play better",
      h("p", "Change ", h("code", "choose"), ", which picks one of the legal moves. "),
      h("p", "What your bot writes to stderr is its log, which other members cannot see."),
    ),
    step(
      "Hand it in",
      h(
        "p",
        member ? "Upload" : "Sign in, and upload",
        " the file or a zip on ",
        yourPage,
        ", or run:",
      ),
      listing("Command", command),
      h("p.hint", "Your token came with your personal link. Your page can draw a new one."),
    ),
  );
  return titledCard("How to enter", null, steps);
}

function limitsList({ limits, marks, opening_moves: opening, round_robin: roundRobin }) {
  const lines = [
    ["A move", `${limits.move_seconds} s, on one core`],
    ["Starting up", `${limits.start_seconds} s more`],
    ["Memory", limits.memory_mb ? `${limits.memory_mb} MiB` : "No limit"],
    ["A build", `${limits.build_seconds} s, with no network`],
    ["An upload", `${limits.upload_mb} MiB, or ${limits.unpacked_mb} MiB unpacked`],
    ["Files in it", limits.upload_files],
    ["Uploads", `${limits.uploads_per_hour} an hour`],
    opening > 0 && ["Openings", `${count(opening, "random move")}, made for the bots`],
    roundRobin && ["The finals", `${count(limits.games_per_pairing, "game")} for each pairing`],
    ...Object.entries(marks.points).map(([name, each]) => [
      `Beating ${name}`,
      count(each, "point"),
    ]),
  ];
  const line = ([name, value]) => [h("dt", name), h("dd", value)];
  return h("dl.limits", lines.filter(Boolean).map(line));
}

function messages({ start, turn, answer }) {
  const shown = (label, message) => [h("p.hint", label), listing(label, JSON.stringify(message))];
  return h(
    "details",
    h("summary", "What a bot reads and writes"),
    h(
      "div.stack",
      shown("A game begins with this line on stdin", start),
      shown("This line asks for a move", turn),
      shown("The bot answers with one line on stdout", answer),
    ),
  );
}

export function rulesCard(contest) {
  const options = optionsText(contest.options);
  const marked = contest.marks.out_of > 0;
  const forfeit = "A bot that passes a limit, crashes or makes an illegal move loses that game.";
  const body = h(
    "div.halves.prose",
    h(
      "div.stack",
      paragraphs(contest.rules),
      options && h("p", options),
      messages(contest.example),
    ),
    h(
      "div.stack",
      h("h3", "Limits"),
      limitsList(contest),
      h("p.hint", forfeit),
      marked && h("p.hint", ruleText(contest)),
    ),
  );
  return titledCard(`The rules of ${contest.game_title}`, null, body);
}
