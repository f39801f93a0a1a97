// Show the view that the URL names, and wire up the bar and the keyboard.

import { placeOf } from "./addresses.js";
import { Refusal } from "./api.js";
import { copy, toast } from "./clipboard.js";
import { el } from "./dom.js";
import { refreshHolders } from "./holders.js";
import { known, learn } from "./known.js";
import { showPicks } from "./picks.js";
import { agentView } from "./views/agent.js";
import { areasView } from "./views/areas.js";
import { documentView } from "./views/document.js";
import { draftView } from "./views/draft.js";
import { lintView } from "./views/lint.js";
import { overlayView, overlaysView } from "./views/overlays.js";
import { refusalView } from "./views/refusal.js";
import { searchView } from "./views/search.js";
import { areaView, tableView } from "./views/table.js";

const TYPING_MS = 90;

// Each view is a function from a place to `{title, content}`, with the tab that it belongs under.
const VIEWS = {
  areas: [areasView, "areas"],
  area: [areaView, "areas"],
  table: [tableView, "areas"],
  document: [documentView, "areas"],
  search: [searchView],
  agent: [agentView, "agent"],
  lint: [lintView, "lint"],
  overlays: [overlaysView, "overlays"],
  overlay: [overlayView, "overlays"],
  draft: [draftView, "overlays"],
  unknown: [() => Promise.reject(new Refusal("The map has no view at this URL.", 404))],
};

const main = document.getElementById("view");
const query = document.getElementById("query");
let latest = 0;
let typing;

async function show({ typed = false } = {}) {
  const turn = ++latest;
  const place = placeOf(location.hash);
  const [view, tab] = VIEWS[place.view];
  if (!typed) query.value = place.query.get("q") ?? "";
  main.setAttribute("aria-busy", "true");
  const ready = typed && known.areas ? Promise.resolve() : learn();
  const { title, content } = await ready
    .then(() => view(place, show))
    .catch((error) => refusalView(error, show));
  if (turn !== latest) return;
  document.title = title ? `${title} · Fingerpost` : "Fingerpost";
  main.replaceChildren(content);
  main.removeAttribute("aria-busy");
  showBar(tab);
  settle(place, typed);
}

function showBar(tab) {
  for (const link of document.querySelectorAll("nav [data-view]")) {
    link.setAttribute("aria-current", link.dataset.view === tab ? "page" : "false");
    if (link.dataset.view === "overlays") link.hidden = !known.areas?.overlays;
  }
  if (!known.areas) return;
  showPicks();
  refreshHolders();
}

// Back returns to where the page was left; otherwise a view opens at its section or its top.
function settle(place, typed) {
  const section = [...main.querySelectorAll("[data-anchor]")].find(
    (each) => each.dataset.anchor === place.anchor,
  );
  section?.classList.add("aimed");
  if (history.state?.top != null) scrollTo(0, history.state.top);
  else if (section) section.scrollIntoView();
  else scrollTo(0, 0);
  const field = main.querySelector("[autofocus]");
  if (!typed && (field || (latest > 1 && document.activeElement !== query)))
    (field ?? main).focus({ preventScroll: true });
}

// A whole search is one step in the history, however many keys it took.
function search() {
  const searching = placeOf(location.hash).view === "search";
  if (!searching && !query.value.trim()) return;
  if (!searching) notePosition();
  history[searching ? "replaceState" : "pushState"](
    null,
    "",
    `#/search?${new URLSearchParams({ q: query.value })}`,
  );
  show({ typed: true });
}

function notePosition() {
  history.replaceState({ top: scrollY }, "");
}

function onKey(event) {
  const inField = event.target.matches("input:not([type=checkbox]), textarea");
  if (event.key === "/" && !inField && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    query.focus();
    query.select();
  } else if (event.key === "Enter" && event.target === query && !event.isComposing) {
    main.querySelector(".hit a.name")?.click();
    query.blur();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    const stops = [query, ...main.querySelectorAll("a.name")];
    const at = stops.indexOf(event.target);
    const next = at >= 0 && stops[at + (event.key === "ArrowDown" ? 1 : -1)];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  clearTimeout(typing);
  show();
});
addEventListener("keydown", onKey);
addEventListener("click", (event) => event.target.closest("a") && notePosition());
query.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS);
});
document.getElementById("skip").addEventListener("click", () => main.focus());
document.getElementById("copy").addEventListener("click", () => {
  if (known.agent)
    copy(known.agent.starting_block, "the starting block. Paste it to an agent that can fetch URLs");
  else toast("There is nothing to copy until the areas have loaded.");
});
show();
