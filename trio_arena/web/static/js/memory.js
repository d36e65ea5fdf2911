// What the browser remembers. Storage may be turned off, and every page works without it.

const PREFIX = "trio-arena ";

function attempt(action, otherwise = null) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export const memory = {
  get: (key) => attempt(() => JSON.parse(localStorage.getItem(PREFIX + key))),
  set: (key, value) => attempt(() => localStorage.setItem(PREFIX + key, JSON.stringify(value))),
  forget: (key) => attempt(() => localStorage.removeItem(PREFIX + key)),
  /** The values whose keys begin with `start`. */
  all: (start) =>
    attempt(() => Object.keys(localStorage), [])
      .filter((key) => key.startsWith(PREFIX + start))
      .map((key) => memory.get(key.slice(PREFIX.length)))
      .filter(Boolean),
};
