// The pieces that several views draw: a row, its marks, a heading and the trail above it.

import { hrefOf, tableOf } from "./addresses.js";
import { copy } from "./clipboard.js";
import { count, el } from "./dom.js";
import { holders } from "./holders.js";
import { picks } from "./picks.js";

const ROWS_AT_ONCE = 150;
const TONES = { deprecated: "bad", draft: "warn", stable: "good" };

export function marks({ status, stale, trust, executable }) {
  return [
    status && el(`span.mark.${Object.hasOwn(TONES, status) ? TONES[status] : ""}`, status),
    stale && el("span.mark.warn", "stale"),
    trust && el("span.mark.good", trust),
    executable && el("span.mark", "callable"),
  ];
}

/** A one-line description, in which only code spans are set apart. */
export function line(text) {
  return text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? el("code", piece) : piece));
}

export function row(entry) {
  const name = entry.name || entry.id;
  const kind =
    entry.type === "dr" ? count(entry.children, "row") : entry.type === "empty" ? "empty" : entry.kind;
  return el(
    `li.row.${entry.type}`,
    el(
      "div.what",
      el("div.named", el("a.name", { href: hrefOf(entry.fetch) }, name), marks(entry)),
      entry.one_liner && el("p", line(entry.one_liner)),
      holders(entry.fetch),
    ),
    el("span.kind", kind),
    picks(entry.fetch, name),
  );
}

/** A list that draws more of a long array when asked. */
export function growingList(items, draw) {
  const list = el("ul.rows");
  const more = el("button.button.more", { onclick: () => grow()?.querySelector("a")?.focus() });
  function grow() {
    const added = items.slice(list.children.length, list.children.length + ROWS_AT_ONCE).map(draw);
    list.append(...added);
    more.textContent = `Show more (${(items.length - list.children.length).toLocaleString("en")} left)`;
    more.hidden = list.children.length === items.length;
    return added[0];
  }
  grow();
  return el("div", list, more);
}

export function heading(title, lead, ...rest) {
  return el("header.heading", el("h1", title), lead && el("p.lead", line(lead)), rest);
}

/** From the areas down to the folder that holds `id`. */
export function trail(region, id = "") {
  const steps = id.split("/").slice(0, -1);
  const folders = steps.map((step, at) => [step, steps.slice(0, at + 1).join("/")]);
  const below = folders.filter(([, folder]) => region && folder.length > region.source.length);
  return el(
    "nav.trail",
    { "aria-label": "Where this is" },
    el("a", { href: "#/" }, "Areas"),
    region && el("a", { href: hrefOf(region.fetch) }, region.title),
    below.map(([step, folder]) => el("a", { href: hrefOf(tableOf(folder)) }, step)),
  );
}

export function addressButton(address) {
  return el(
    "button.address",
    { title: "Copy this address", onclick: () => copy(address, "the address") },
    address,
  );
}
