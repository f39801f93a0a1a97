// One document, rendered, beside its standing, its links and its outline.

import { hrefOf, tableOf } from "../addresses.js";
import { Refusal, ask } from "../api.js";
import { el } from "../dom.js";
import { holders } from "../holders.js";
import { hueOf, regionOf } from "../known.js";
import { render } from "../markdown/blocks.js";
import { picks } from "../picks.js";
import { addressButton, heading, marks, trail } from "../rows.js";
import { neighbours } from "./neighbours.js";

const FRONTMATTER =
  /^\ufeff?\s*(?:---|\+\+\+)[ \t]*\n((?=[^\n]*[:=]|[#[\n])[^]*?\n)?(?:---+|\.\.\.|\+\+\+)[ \t]*(?:\n|$)/;
const LONGEST_RENDERED = 1_000_000; // characters; beyond it a page is plain text, to keep the browser responsive

export async function documentView({ id }) {
  const node = await ask(tableOf(id));
  if (node.body === null) throw new Refusal(`That is a table, not a document: ${node.fetch}`, 404);
  const address = node.type === "dr" ? node.entries[0].fetch : node.fetch;
  const region = regionOf(node.region);
  const prose = rendered(node, address);
  const title = heading(node.name, describes(node, prose) && node.one_liner, holders(address));
  if (prose.firstElementChild?.matches("h1") && prose.firstElementChild.textContent === node.name)
    prose.firstElementChild.remove();
  const content = el(
    "div.page",
    { "--hue": hueOf(region) },
    trail(region, node.id),
    el(
      "div.document",
      el(
        "article",
        title,
        prose,
        el("details.source", el("summary", "The file as written"), el("pre", node.body)),
      ),
      el("aside", standing(node, address), neighbours(node), outline(prose, address)),
    ),
  );
  return { title: node.name, content };
}

function rendered(node, address) {
  if (!node.body) return el("div.prose", el("p.quiet", "This file is empty."));
  if (node.markdown === false || node.body.length > LONGEST_RENDERED)
    return el("div.prose", el("pre", node.body));
  return el(
    "div.prose",
    render(node.body.replace(/\r\n?/g, "\n").replace(FRONTMATTER, ""), address, node.links),
  );
}

// A description that is only the document's first sentence is not said twice.
function describes(node, prose) {
  const squeezed = (text) => text.replace(/[\s`…]/g, "");
  return !squeezed(prose.textContent.slice(0, 1000)).includes(squeezed(node.one_liner));
}

function standing(node, address) {
  const fact = (name, value) => value && [el("dt", name), el("dd", value)];
  const search = (tag) => el("a.mark", { href: `#/search?${new URLSearchParams({ q: tag })}` }, tag);
  return el(
    "section.panel",
    el("div.named", el("h2", "Standing"), picks(address, node.name)),
    el(
      "dl",
      fact("Type", node.kind),
      fact(
        "Status",
        marks({ status: node.status ?? "stable", stale: node.stale, executable: node.executable }),
      ),
      fact("Trust", node.trust ? marks({ trust: node.trust }) : el("span.mark", "unverified")),
      fact("Review by", node.stale_after?.replace(/T00:00(:00)?Z$/, "")),
      fact("Tags", node.tags?.length && node.tags.map(search)),
      fact("Below it", node.type === "dr" && el("a", { href: hrefOf(node.fetch) }, "Its table")),
    ),
    addressButton(address),
  );
}

function outline(prose, address) {
  const headings = [...prose.querySelectorAll(":is(h1, h2, h3)[data-anchor]")];
  const link = (each) =>
    el(`a.${each.localName}`, { href: hrefOf(`${address}#${each.dataset.anchor}`) }, each.textContent);
  return (
    headings.length > 1 &&
    el("nav.panel.outline", { "aria-label": "Sections" }, el("h2", "Sections"), headings.map(link))
  );
}
