// A p2p player in JavaScript. Tests put switches for faults into ON.
const fs = require("fs");
const net = require("net");
const readline = require("readline");

const ON = "".split(" ");
const flag = (name) => process.argv[process.argv.indexOf(name) + 1];
const MISS = ON.includes("pudlo") ? "pudlo" : "pudło";
const [HIT, SUNK, LAST] = ["trafiony", "trafiony zatopiony", "ostatni zatopiony"];
const MESSAGE = new RegExp(`^(?:${LAST}|(start|${MISS}|${HIT}|${SUNK});([A-J])([1-9]|10))$`);
const ALL = [...Array(100).keys()];
const map = fs.readFileSync(flag("-map"), "utf8").replaceAll("\n", "");
const ships = new Set(ALL.filter((cell) => map[cell] === "#"));
const [incoming, hits, known] = [new Set(), new Set(), new Set()];

function around(cell, corners) {
  return ALL.filter((other) => {
    const down = Math.abs(Math.floor(other / 10) - Math.floor(cell / 10));
    const right = Math.abs((other % 10) - (cell % 10));
    return (corners ? Math.max(down, right) : down + right) === 1;
  });
}

function shipAt(cell, cells) {
  const ship = new Set([cell]);
  for (const part of ship) for (const other of around(part)) if (cells.has(other)) ship.add(other);
  return [...ship];
}

const show = (mark) => console.log(ALL.map(mark).join("").match(/.{10}/g).join("\n"));
const showOwn = () => show((cell) => ".#~@"[ships.has(cell) + 2 * incoming.has(cell)]);

function play(socket) {
  let [aim, failures, last, timer] = [-1, 0];
  const leave = (...lines) => {
    lines.forEach((line) => console.log(line));
    process.exit();
  };
  const giveUp = () => leave("Błąd komunikacji");
  const fail = () => (++failures > 3 ? giveUp() : send(last));
  const shoot = (word) => send(`${word};${"ABCDEFGHIJ"[++aim % 10]}${Math.floor(aim / 10) + 1}`);

  function send(text) {
    clearTimeout(timer);
    timer = setTimeout(fail, 1000);
    if (!(last = text)) return;
    console.log(`> ${text}`);
    socket.write(`${text}\n`);
  }

  function end(won) {
    console.log(won ? "Wygrana" : "Przegrana");
    show((cell) => (hits.has(cell) ? "#" : won || known.has(cell) ? "." : "?"));
    console.log();
    showOwn();
    leave();
  }

  socket.setNoDelay();
  readline.createInterface(socket).on("close", giveUp).on("error", giveUp).on("line", (line) => {
    console.log(`< ${line}`);
    const [good, word, letter, number] = MESSAGE.exec(line) ?? [];
    if (!good) return fail();
    failures = 0;
    known.add(aim);
    if (word !== MISS) hits.add(aim);
    if (line === LAST) return end(true);
    if (word === SUNK) shipAt(aim, hits).flatMap((part) => around(part, true)).forEach((c) => known.add(c));
    const cell = "ABCDEFGHIJ".indexOf(letter) + 10 * (number - 1);
    const allHit = (cells) => [...cells].every((part) => incoming.has(part));
    incoming.add(cell);
    if (allHit(ships)) {
      send(LAST);
      return end(false);
    }
    const sunk = allHit(shipAt(cell, ships)) && !ON.includes("never-sinks");
    shoot(!ships.has(cell) ? MISS : sunk ? SUNK : HIT);
  });
  if (flag("-mode") === "client") shoot("start");
}

showOwn();
if (flag("-mode") === "server") net.createServer(play).listen(flag("-port"), "127.0.0.1");
else play(net.connect(flag("-port"), "127.0.0.1"));
