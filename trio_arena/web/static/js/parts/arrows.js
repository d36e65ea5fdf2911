// A board as one stop for the Tab key, with the arrow keys moving between its cells.

export const ARROWS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** With one of these keys held, a key press is meant for the browser. */
export const isShortcut = ({ ctrlKey, metaKey, altKey }) => ctrlKey || metaKey || altKey;

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** `cells` are a board's buttons in reading order. Returns a way to focus the present one. */
export function steerByArrows(cells, first, width = Math.sqrt(cells.length)) {
  const height = cells.length / width;
  let present = cells[first];
  cells.forEach((cell, index) => {
    cell.tabIndex = cell === present ? 0 : -1;
    cell.addEventListener("focus", () => {
      present.tabIndex = -1;
      present = cell;
      cell.tabIndex = 0;
    });
    cell.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      const [down, right] = ARROWS[event.key];
      const row = clamp(Math.floor(index / width) + down, 0, height - 1);
      cells[row * width + clamp((index % width) + right, 0, width - 1)].focus();
    });
  });
  return () => present.focus({ preventScroll: true });
}
