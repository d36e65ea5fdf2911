// What the browser remembers. Storage may be turned off, and every page works without it.

function memory(storage) {
  return {
    get(key) {
      try {
        return JSON.parse(window[storage].getItem(`trio-arena ${key}`));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        window[storage].setItem(`trio-arena ${key}`, JSON.stringify(value));
      } catch {}
    },
  };
}

export const kept = memory("localStorage");

// A seat belongs to one tab, so that two tabs can play each other.
export const keptInTab = memory("sessionStorage");
