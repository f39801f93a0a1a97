// The form with which a person makes an overlay.

import { ask } from "../api.js";
import { el } from "../dom.js";
import { hueOf, known } from "../known.js";
import { drafted, toggleDrafted } from "../picks.js";
import { heading } from "../rows.js";

const NAME = "fingerpost-name";
let question = ""; // kept while its author goes off to pick rows

export const person = () => ({ kind: "person", name: localStorage.getItem(NAME) ?? "" });

export function draftView() {
  const members = el("div.members");
  const problem = el("p.notice.bad", { role: "alert", hidden: true });
  const showMembers = () =>
    members.replaceChildren(...[...drafted].map(([address, member]) => reason(address, member, toggle)));
  function toggle(address, name) {
    toggleDrafted(address, name);
    showMembers();
  }
  function submit(event) {
    event.preventDefault();
    create().catch((error) => Object.assign(problem, { textContent: error.message, hidden: false }));
  }
  const choice = (region) =>
    el(
      "button.button.choice",
      {
        type: "button",
        "data-pin": region.fetch,
        "--hue": hueOf(region),
        onclick: () => toggle(region.fetch, region.title),
      },
      region.title,
    );
  showMembers();
  const content = el(
    "form.page.slim.form",
    { onsubmit: submit },
    heading(
      "New overlay",
      "Pick every area or row that the question belongs to, and say why. The + beside any row adds it here.",
    ),
    field("Question", question, (value) => (question = value)),
    field("Your name", person().name, (value) => localStorage.setItem(NAME, value)),
    el("div.tools", { role: "group", "aria-label": "Areas" }, known.areas.regions.map(choice)),
    members,
    problem,
    el("button.button.primary", "Create overlay"),
  );
  return { title: "New overlay", content };
}

async function create() {
  if (!drafted.size) throw new Error("Pick at least one area or row.");
  const members = [...drafted].map(([address, { why }]) => ({ address, why }));
  const { id } = await ask("/v1/overlays", "POST", { question, members, by: person() });
  drafted.clear();
  question = "";
  location.hash = `#/overlays/${id}`;
}

function field(label, value, keep) {
  return el(
    "label.field",
    label,
    el("input", { required: true, value, oninput: ({ target }) => keep(target.value) }),
  );
}

function reason(address, member, toggle) {
  return el(
    "div.reason",
    field(`Why ${member.name}?`, member.why, (value) => (member.why = value)),
    el(
      "button.button",
      { type: "button", "aria-label": `Remove ${member.name}`, onclick: () => toggle(address) },
      "Remove",
    ),
  );
}
