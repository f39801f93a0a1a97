// Draw open overlays on what they hold, and keep that current while the page is in view.

import { placeOf } from "./addresses.js";
import { ask } from "./api.js";
import { el } from "./dom.js";
import { known, regionHolding } from "./known.js";

const POLL_MS = 5000;
const MOST_SHOWN = 3;

let open = [];

/** A slot that names the open overlays that hold an address. */
export function holders(address) {
  return fill(el("span.holders", { "data-held": address }));
}

export async function refreshHolders() {
  if (!known.areas?.overlays) return;
  const answer = await ask("/v1/overlays?state=open").catch(() => null);
  if (!answer || outline(answer.overlays) === outline(open)) return;
  open = answer.overlays;
  document.querySelectorAll("[data-held]").forEach(fill);
  document.querySelector("nav [data-view=overlays]").dataset.count = answer.total || "";
}

setInterval(() => document.hidden || refreshHolders(), POLL_MS);

const outline = (overlays) => JSON.stringify(overlays.map((each) => [each.id, each.members, each.rows]));

function fill(slot) {
  const place = placeOf(slot.dataset.held);
  const holding = open.filter((overlay) => overlay.sections.some((section) => holds(section, place)));
  const chips = holding.slice(0, MOST_SHOWN).map(chip);
  if (holding.length > MOST_SHOWN)
    chips.push(el("a.holder", { href: "#/overlays" }, `+${holding.length - MOST_SHOWN}`));
  slot.replaceChildren(...chips);
  return slot;
}

// An area is marked for any member inside it; a row, for being a member or one of a member's rows.
function holds(section, place) {
  if (section.gone) return false;
  const member = placeOf(section.member);
  if (place.view === "area")
    return (member.view === "area" ? member : regionHolding(member.id))?.id === place.id;
  return (
    (member.view !== "area" && member.id === place.id) || section.rows.some((row) => row.id === place.id)
  );
}

function chip({ id, by, question }) {
  return el(
    "a.holder",
    { href: `#/overlays/${id}`, title: `${by.name}: ${question}` },
    el("b", by.name),
    el("span", question),
  );
}
