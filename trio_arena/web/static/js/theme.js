// The system's theme applies until the visitor chooses one.

import { kept } from "./memory.js";

const root = document.documentElement;

function apply(theme) {
  if (theme) root.dataset.theme = theme;
}

apply(kept.get("theme"));

document.getElementById("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  kept.set("theme", theme);
  apply(theme);
});
