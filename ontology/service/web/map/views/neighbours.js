// A small picture of what links to a document, above it, and what it links to, below.

import { hrefOf, withoutAnchor } from "../addresses.js";
import { el, svg } from "../dom.js";
import { hueOf, regionHolding } from "../known.js";

const WIDTH = 280;
const STEP = 25; // between two neighbours
const GAP = 20; // more, either side of the document itself
const [TRUNK, STOP] = [13, 50]; // how far in the document and its neighbours stand
const MOST_DRAWN = 8; // each way
const LABEL_CHARS = 30;

export function neighbours(node) {
  const [from, to] = [node.backlinks, node.links].map((links) => distinct(links, node.id));
  if (!from.length && !to.length)
    return el(
      "section.panel",
      el("h2", "Links"),
      el("p.quiet", "No document links here, and it links to none."),
    );
  const [above, below] = [from, to].map((links) => links.slice(0, MOST_DRAWN));
  const middle = STEP / 2 + above.length * STEP + (above.length ? GAP : 4);
  const stops = [
    ...above.map((link, at) => stop(link, STEP / 2 + at * STEP, middle)),
    ...below.map((link, at) => stop(link, middle + GAP + (at + 1) * STEP, middle)),
  ];
  const height = middle + (below.length ? GAP : 4) + below.length * STEP + STEP / 2;
  const rest = [...from.slice(MOST_DRAWN), ...to.slice(MOST_DRAWN)];
  return el(
    "section.panel",
    el("div.named", el("h2", "Links"), el("span.quiet", `${from.length} in, ${to.length} out`)),
    svg(
      "svg.neighbours",
      {
        viewBox: `0 0 ${WIDTH} ${height}`,
        role: "group",
        "aria-label": "What links here, and what this links to",
      },
      stops,
      svg("circle.here", { cx: TRUNK, cy: middle, r: 8 }),
      svg("text.here", { x: TRUNK + 18, y: middle }, clipped(node.name)),
    ),
    rest.length > 0 &&
      el(
        "details.outline",
        el("summary", `${rest.length} more`),
        rest.map((link) => el("a", { href: hrefOf(link.fetch) }, link.name)),
      ),
  );
}

function distinct(links, own) {
  const found = links.filter((link) => link.fetch && link.id !== own);
  return [...new Map(found.map((link) => [withoutAnchor(link.fetch), link])).values()];
}

// Links run downwards: in from a stop above, out to a stop below.
function stop(link, y, middle) {
  const inbound = y < middle;
  const bend = inbound ? y + 14 : y - 14;
  const arrow = inbound ? `M${TRUNK - 4} ${middle - 19}l4 6 4-6` : `M${STOP - 15} ${y - 4}l6 4-6 4`;
  return svg(
    "a",
    {
      href: hrefOf(link.fetch),
      "aria-label": `${inbound ? "Linked from" : "Links to"} ${link.name}`,
      "--hue": hueOf(regionHolding(link.id)),
    },
    svg("title", link.id),
    svg("path", {
      d: `M${STOP - (inbound ? 0 : 10)} ${y}H${TRUNK + 14}Q${TRUNK} ${y} ${TRUNK} ${bend}V${middle + (inbound ? -14 : 0)}${arrow}`,
    }),
    svg("circle", { cx: STOP, cy: y, r: 5 }),
    svg("text", { x: STOP + 12, y }, clipped(link.name)),
  );
}

function clipped(text) {
  const letters = [...text];
  return letters.length > LABEL_CHARS ? `${letters.slice(0, LABEL_CHARS - 1).join("")}…` : text;
}
