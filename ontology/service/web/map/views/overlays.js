// The list of overlays, and one overlay with its members and its trail.

import { hrefOf, placeOf } from "../addresses.js";
import { ask } from "../api.js";
import { toast } from "../clipboard.js";
import { count, el } from "../dom.js";
import { hueOf, regionHolding, regionOf } from "../known.js";
import { growingList, heading, row } from "../rows.js";
import { person } from "./draft.js";

const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export async function overlaysView() {
  const { overlays } = await ask("/v1/overlays");
  const [open, ended] = [true, false].map((wanted) =>
    overlays.filter((each) => (each.state === "open") === wanted),
  );
  const content = el(
    "div.page.slim",
    heading(
      "Overlays",
      "An overlay is the working set for one question: what someone picked, and why.",
      el("div.tools", el("a.button.primary", { href: "#/overlays/new" }, "New overlay")),
    ),
    open.length ? growingList(open, summary) : el("p.notice", "No overlay is open."),
    ended.length > 0 && [el("h2.part", "Ended in the last 30 days"), growingList(ended, summary)],
  );
  return { title: "Overlays", content };
}

export async function overlayView({ id }, reload) {
  const address = `/v1/overlays/${encodeURIComponent(id)}`;
  const overlay = await ask(address);
  const close = (outcome) => ask(`${address}/close`, "POST", { outcome, used: [], by: person() });
  const closer = (outcome, label) =>
    el(
      "button.button",
      {
        onclick: () =>
          close(outcome).then(
            () => reload(),
            (error) => toast(error.message),
          ),
      },
      label,
    );
  const content = el(
    "div.page.slim",
    el("nav.trail", el("a", { href: "#/overlays" }, "Overlays")),
    heading(
      overlay.question,
      "",
      el("div.tools", state(overlay), el("span.quiet", `${byline(overlay)} · ${overlay.id}`)),
      overlay.state === "open" &&
        el("div.tools", closer("answered", "Close as answered"), closer("not_found", "Close as not found")),
    ),
    overlay.sections.map(section),
    el("h2.part", "Trail"),
    el(
      "ol.steps",
      overlay.trail.map((step) =>
        el(
          "li",
          el("b", step.by.name),
          step.op === "add" ? " added " : " removed ",
          link(step.address),
          `: ${step.why} `,
          el("time.quiet", when(step.at)),
        ),
      ),
      overlay.used.map((used) => el("li", "The answer used ", link(used.address), ` (${used.how})`)),
    ),
  );
  return { title: overlay.question, content };
}

const link = (address) => el("a", { href: hrefOf(address) }, address);
const byline = ({ by, at, members, rows }) =>
  `${by.name} (${by.kind}) · ${when(at)} · ${count(members.length, "member")}, ${count(rows, "row")}`;

function state(overlay) {
  const tone =
    { answered: "good", not_found: "warn" }[overlay.outcome] ?? (overlay.state === "open" ? "open" : "");
  return el(`span.mark.${tone}`, (overlay.outcome ?? overlay.state).replace("_", " "));
}

function summary(overlay) {
  return el(
    "li.row.dr",
    el(
      "div.what",
      el("div.named", el("a.name", { href: `#/overlays/${overlay.id}` }, overlay.question), state(overlay)),
      el("p", byline(overlay)),
    ),
  );
}

function section({ member, title, why, rows, gone }) {
  const { view, id } = placeOf(member);
  return el(
    "section.member",
    { "--hue": hueOf(view === "area" ? regionOf(id) : regionHolding(id)) },
    el(
      "h2.part",
      gone ? [title, " ", el("span.mark.bad", "gone")] : el("a", { href: hrefOf(member) }, title),
    ),
    el("p.quiet", `Because: ${why}`),
    !gone && growingList(rows, row),
  );
}
