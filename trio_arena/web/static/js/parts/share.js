// Handing a link to someone else.

import { button, h } from "../dom.js";
import { addressWith } from "../seats.js";

const CONFIRM_MS = 2000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Browsers offer the clipboard only over HTTPS or loopback, and a classroom often has neither. */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const focused = document.activeElement;
    const field = document.body.appendChild(h("input.unseen", { value: text, readonly: true }));
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    focused.focus();
    return copied;
  }
}

export function copyButton(address, style = "") {
  const element = button(
    "Copy link",
    async () => {
      element.textContent = (await copy(address())) ? "Copied" : "Not copied";
      setTimeout(() => (element.textContent = "Copy link"), CONFIRM_MS);
    },
    style,
  );
  return element;
}

/** The page's own address is the invitation. `seated` is how many are in the room. */
export function invitation(seated, code = null) {
  const otherSide = { href: addressWith({ player: seated + 1 }), target: "_blank" };
  const field = h("input", {
    value: location.origin + addressWith({ player: null }),
    readonly: true,
    "aria-label": "Invitation link",
    onfocus: () => field.select(),
  });
  const local = [
    "This link works on this machine only: ",
    h("code", "--host 0.0.0.0"),
    " opens the server to a network.",
  ];
  return h(
    "section.card.invitation",
    h("h2", "Send this link to a friend"),
    h(
      "div.row",
      field,
      copyButton(() => field.value, ".primary"),
    ),
    h(
      "p.hint",
      code && `The room’s code is ${code}. `,
      LOOPBACK.includes(location.hostname) && [local, " "],
      h("a.inline", otherSide, "Take the next seat yourself, in a new tab"),
    ),
  );
}
