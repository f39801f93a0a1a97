// What a person has picked: ticks for the Start button, and members for a new overlay.

import { count, el } from "./dom.js";
import { known } from "./known.js";

const ticked = new Set();

/** The next overlay's members: `{name, why}` by address. */
export const drafted = new Map();

/** The controls beside a row. Each is drawn only where the server has a use for it. */
export function picks(address, name) {
  const tick = () => {
    ticked.delete(address) || ticked.add(address);
    showPicks();
  };
  return el(
    "span.picks",
    known.areas.overlays &&
      el("button.pin", {
        type: "button",
        title: "Add to a new overlay",
        "aria-label": `Add ${name} to a new overlay`,
        "aria-pressed": String(drafted.has(address)),
        "data-pin": address,
        onclick: () => toggleDrafted(address, name),
      }),
    known.agent.agent_url &&
      el("input", {
        type: "checkbox",
        title: "Start an agent here",
        "aria-label": `Start from ${name}`,
        checked: ticked.has(address),
        "data-tick": address,
        onchange: tick,
      }),
  );
}

export function toggleDrafted(address, name) {
  drafted.delete(address) || drafted.set(address, { name, why: "" });
  showPicks();
}

export function showPicks() {
  for (const pin of document.querySelectorAll("[data-pin]"))
    pin.setAttribute("aria-pressed", drafted.has(pin.dataset.pin));
  for (const box of document.querySelectorAll("[data-tick]")) box.checked = ticked.has(box.dataset.tick);
  const drafting = drafted.size > 0 && location.hash !== "#/overlays/new";
  const parts = [
    known.agent.agent_url && [
      el("span", ticked.size ? `${ticked.size} ticked` : "Tick where an agent should start"),
      el("button.button.primary", { onclick: () => window.open(startUrl(), "_blank", "noopener") }, "Start"),
    ],
    drafting && el("a.button", { href: "#/overlays/new" }, `New overlay of ${count(drafted.size, "member")}`),
  ]
    .flat()
    .filter(Boolean);
  const tray = document.getElementById("tray");
  tray.replaceChildren(...parts);
  tray.hidden = !parts.length;
}

// The query is extended as text, since `URLSearchParams` would write the operator's part again in its own way.
function startUrl() {
  const url = new URL(known.agent.agent_url);
  const roots = [...ticked].map((address) => `root=${encodeURIComponent(address)}`);
  url.search = [url.search.slice(1), ...roots].filter(Boolean).join("&");
  return url.href;
}
