// The first view: every area with its line, its size and its health.

import { hrefOf } from "../addresses.js";
import { ask } from "../api.js";
import { count, el } from "../dom.js";
import { holders } from "../holders.js";
import { hueOf, known } from "../known.js";
import { picks } from "../picks.js";
import { line } from "../rows.js";
import { signpost } from "./signpost.js";

const MOST_TILES = 72;
const SAMPLE = line("This is the built-in sample, an invented shop; `--bundle` serves your own folder.");
const CONDITIONS = {
  verified: "verified",
  plain: "unverified",
  draft: "draft",
  deprecated: "deprecated",
  stale: "stale",
  flagged: "with lint findings",
};

export function areasView() {
  const { regions, listings, notices } = known.areas;
  const perTile = Math.ceil(
    regions.reduce((most, region) => Math.max(most, region.concepts), 1) / MOST_TILES,
  );
  const cards = regions.map((region) => card(region, perTile));
  const findings = el("a.figure", { href: "#/lint" }, el("b", "…"), "lint findings");
  const content = el(
    "div",
    hero(findings),
    el(
      "div.page",
      notices.map((notice) => el("p.notice", notice)),
      !regions.length &&
        el("p.notice", "No markdown pages were found: check the bundle’s path and what is excluded."),
      el("ul.cards", cards),
      el(
        "footer.under",
        legend(perTile),
        el(
          "span.listings",
          listings.map(({ fetch, id }) => el("a", { href: hrefOf(fetch) }, id)),
        ),
      ),
    ),
  );
  // Lint may take seconds on a large bundle, so the cards do not wait for it.
  ask("/v1/map/health").then(
    (health) => {
      findings.firstChild.textContent = (health.errors + health.warnings).toLocaleString("en");
      regions.forEach((region, at) => showHealth(cards[at], region, health.areas[region.id] ?? {}, perTile));
    },
    () => findings.remove(),
  );
  return { title: "", content };
}

function hero(findings) {
  const { regions, concepts, sample } = known.areas;
  const figure = (number, noun) =>
    el("span.figure", el("b", number.toLocaleString("en")), number === 1 ? noun : `${noun}s`);
  return el(
    "section.hero",
    el(
      "div.page",
      el(
        "div.welcome",
        el("h1", "What your agents know, ", el("em", "and where to find it.")),
        el(
          "p.lead",
          "An agent picks an area by its line. ",
          sample ? SAMPLE : "These are the same lines, tables and documents.",
        ),
        el("div.figures", figure(concepts, "concept"), figure(regions.length, "area"), findings),
      ),
      signpost(regions),
    ),
  );
}

function card(region, perTile) {
  return el(
    "li.card",
    { "--hue": hueOf(region) },
    el(
      "div.named",
      el("h2", el("a.name", { href: hrefOf(region.fetch) }, region.title)),
      picks(region.fetch, region.title),
    ),
    el("div.when", el(region.derived ? "p.derived" : "p", line(region.use_when))),
    holders(region.fetch),
    el("div.tiles", { "aria-hidden": "true" }, tiles({ plain: region.concepts }, perTile)),
    el(
      "div.facts",
      el("b", count(region.concepts, "concept")),
      region.derived &&
        el(
          "span.mark",
          { title: "No author has written this area’s line; it comes from its titles" },
          "derived line",
        ),
    ),
  );
}

function showHealth(node, region, counts, perTile) {
  node.querySelector(".tiles").replaceChildren(...tiles(counts, perTile));
  const notes = [
    ...["verified", "draft", "deprecated", "stale"].map(
      (key) => counts[key] && el("span", `${counts[key].toLocaleString("en")} ${key}`),
    ),
    counts.findings &&
      el(
        "a.mark.warn",
        { href: `#/lint?${new URLSearchParams({ area: region.id })}` },
        count(counts.findings, "finding"),
      ),
  ];
  node.querySelector(".facts").append(...notes.filter(Boolean));
}

function tiles(counts, perTile) {
  return Object.keys(CONDITIONS).flatMap((condition) =>
    Array.from({ length: Math.ceil((counts[condition] ?? 0) / perTile) }, () => el(`i.tile.${condition}`)),
  );
}

function legend(perTile) {
  return el(
    "span.legend",
    el(
      "span",
      perTile === 1 ? "One square is one concept:" : `One square is up to ${count(perTile, "concept")}:`,
    ),
    Object.entries(CONDITIONS).map(([condition, label]) => el("span", el(`i.tile.${condition}`), label)),
  );
}
