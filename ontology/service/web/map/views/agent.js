// Exactly what an agent is told, and how to connect one.

import { hasToken } from "../api.js";
import { copy } from "../clipboard.js";
import { el } from "../dom.js";
import { known } from "../known.js";
import { heading } from "../rows.js";

export function agentView() {
  const { instructions, table_description, table, starting_block, base, budget } = known.agent;
  const headers = hasToken() ? { headers: { Authorization: "Bearer ${KNOWLEDGE_TOKEN}" } } : {};
  const registration = JSON.stringify(
    { mcpServers: { knowledge: { type: "http", url: `${base}/mcp`, ...headers } } },
    null,
    2,
  );
  const content = el(
    "div.page.slim",
    heading(
      "What the agent is told",
      "Word for word. If a topic is not named here, an agent has no reason to come looking for it.",
    ),
    block(
      "Instructions",
      "Sent as a session opens. Some clients show only the first line.",
      instructions,
      budget,
    ),
    block("The description of knowledge_table", "In the list of tools.", table_description, budget),
    block("The first table", "What knowledge_table() returns.", table),
    block("The starting block", "For an agent that has no MCP but can fetch a URL.", starting_block),
    block("Connect over MCP", "For a project’s .mcp.json.", registration),
  );
  return { title: "What the agent is told", content };
}

function block(title, when, text, budget) {
  return el(
    "section.told",
    el(
      "header",
      el("div", el("h2", title), el("p.quiet", when)),
      budget &&
        el(
          "label.quiet",
          `${text.length.toLocaleString("en")} of ${budget.toLocaleString("en")} characters`,
          el("meter", { value: text.length, max: budget }),
        ),
      el("button.button", { "aria-label": `Copy: ${title}`, onclick: () => copy(text, "it") }, "Copy"),
    ),
    el("pre", text),
  );
}
