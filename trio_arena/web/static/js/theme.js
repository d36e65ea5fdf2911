// The system's theme applies until the visitor chooses one.

import { memory } from "./memory.js";

const root = document.documentElement;

function apply(theme) {
  if (theme) root.dataset.theme = theme;
}

apply(memory.get("theme"));

document.getElementById("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  memory.set("theme", theme);
  apply(theme);
});
