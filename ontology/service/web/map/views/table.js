// An area's table or a folder's.

import { tableOf } from "../addresses.js";
import { ask } from "../api.js";
import { count, el } from "../dom.js";
import { holders } from "../holders.js";
import { hueOf, regionOf } from "../known.js";
import { picks } from "../picks.js";
import { addressButton, growingList, heading, row, trail } from "../rows.js";
import { documentView } from "./document.js";

const FILTER_FROM = 20; // rows

export async function areaView({ id }) {
  const area = await ask(`/v1/regions/${encodeURIComponent(id)}`);
  const region = regionOf(id);
  return page(region, trail(), region.title, area.use_when, region.fetch, area.entries);
}

export async function tableView(place) {
  const node = await ask(tableOf(place.id));
  if (!node.entries.length) return documentView(place);
  const region = regionOf(node.region);
  return page(region, trail(region, node.id), node.name, node.one_liner, node.fetch, node.entries);
}

function page(region, above, title, lead, address, entries) {
  const list = el("div", growingList(entries, row));
  function narrow({ target }) {
    const wanted = target.value.trim().toLowerCase();
    const kept = entries.filter((entry) =>
      `${entry.id} ${entry.name} ${entry.one_liner}`.toLowerCase().includes(wanted),
    );
    list.replaceChildren(
      kept.length
        ? growingList(kept, row)
        : el("p.quiet", "No row of this table has that. Search looks inside the documents."),
    );
  }
  const tools = el(
    "div.tools",
    addressButton(address),
    el("span.quiet", count(entries.length, "row")),
    picks(address, title),
    entries.length >= FILTER_FROM &&
      el("input.filter", {
        type: "search",
        placeholder: "Filter these rows",
        "aria-label": "Filter these rows",
        oninput: narrow,
      }),
  );
  return {
    title,
    content: el(
      "div.page.slim",
      { "--hue": hueOf(region) },
      above,
      heading(title, lead, tools, holders(address)),
      list,
    ),
  };
}
