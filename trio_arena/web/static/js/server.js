// Talking to the server, and saying so when it does not answer.

import { sentence } from "./words.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 15000;
const BUSY = 429;

const banner = document.getElementById("offline");

/** The server answered, and the answer is no. The message is for the visitor. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The reply's JSON, or undefined if none came, as when a proxy answers in the server's place. */
async function ask(path, request) {
  let response, body;
  try {
    response = await fetch(path, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
    body = await response.json();
  } catch {}
  banner.hidden = body !== undefined;
  if (body?.error) throw new Refusal(sentence(body.error), response.status);
  return body;
}

/** Fetch JSON, waiting for as long as the server is away or busy. Throws a `Refusal`. */
export async function get(path, headers = {}) {
  for (;;) {
    const body = await ask(path, { headers }).catch((refusal) => {
      if (refusal.status !== BUSY) throw refusal;
    });
    if (body !== undefined) return body;
    await sleep(RETRY_MS);
  }
}

/** An action is never repeated, since the first try may have taken effect. */
export async function post(path, headers = {}) {
  const body = await ask(path, { method: "POST", headers });
  if (body === undefined) throw new Refusal("The server is not answering.");
  return body;
}

/** Call `show` with `path`'s JSON now, and again and again while the page is in view. */
export function keepFresh(path, show, everyMs) {
  return repeat(() => get(path).then(show), everyMs);
}

/** Call `refresh` now, and again and again while the page is in view. */
export async function repeat(refresh, everyMs = 2000) {
  await refresh();
  (async () => {
    for (;;) {
      await sleep(everyMs);
      // If a refresh is refused, the last answer stays on show.
      if (!document.hidden) await refresh().catch(passRefusal);
    }
  })();
}

export function passRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
}

/** After a lost connection: resolves once it is worth trying again. */
async function serverIsBack() {
  await sleep(RETRY_MS / 2);
  await get("/api/site").catch(() => {});
}

/** Open a WebSocket. Sending does nothing unless it is open, and no handler runs after `close`. */
export function openSocket(path, { opened, received, closed }) {
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + path);
  socket.onopen = () => opened?.();
  socket.onmessage = (event) => received(event.data);
  socket.onclose = () => closed();
  return {
    send(message) {
      if (socket.readyState !== WebSocket.OPEN) return;
      socket.send(typeof message === "string" ? message : JSON.stringify(message));
    },
    close() {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}

/** Like `openSocket`, but after `lost` it connects again, to what `pathNow` then gives. */
export function keepConnected(pathNow, { opened, received, lost }) {
  let socket;
  let wanted = true;
  const connect = () => (socket = openSocket(pathNow(), { opened, received, closed }));
  async function closed() {
    const old = socket;
    old.close();
    lost();
    await serverIsBack();
    if (wanted && socket === old) connect();
  }
  // After a change of network, a dead connection can look open for minutes.
  addEventListener("online", () => wanted && closed());
  connect();
  return {
    send: (message) => socket.send(message),
    close() {
      wanted = false;
      socket.close();
    },
  };
}
