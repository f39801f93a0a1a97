// The lint findings, errors first, for the bundle or for one area.

import { hrefOf } from "../addresses.js";
import { ask } from "../api.js";
import { count, el } from "../dom.js";
import { growingList, heading, line } from "../rows.js";

export async function lintView({ query }) {
  const health = await ask("/v1/map/health");
  const [area, rule] = [query.get("area"), query.get("rule")];
  const inArea = health.findings.filter((each) => !area || each.area === area);
  const shown = inArea.filter((each) => !rule || each.rule === rule);
  const total = health.errors + health.warnings;
  const filter = (label, wanted, current) =>
    el("a.button", { href: `#/lint?${new URLSearchParams(wanted)}`, "aria-current": String(current) }, label);
  const byRule = (name) =>
    filter(
      `${name} · ${inArea.filter((each) => each.rule === name).length}`,
      { ...(area && { area }), rule: name },
      name === rule,
    );
  const content = el(
    "div.page.slim",
    heading(
      area ? `Lint: ${area}` : "Lint",
      total
        ? `The bundle has ${count(health.errors, "error")} and ${count(health.warnings, "warning")}.`
        : "",
      total > 0 &&
        el(
          "div.tools",
          filter("All", {}, !area && !rule),
          [...new Set(inArea.map((each) => each.rule))].map(byRule),
        ),
    ),
    total > health.findings.length &&
      el(
        "p.notice",
        `Only the first ${count(health.findings.length, "finding")} are here. `,
        el("code", "fingerpost lint"),
        " lists them all.",
      ),
    shown.length
      ? growingList(shown, finding)
      : el(
          "p.notice.good",
          total
            ? "None of the findings listed is of this kind."
            : "Nothing to mend: every link resolves, nothing is stale, and each area has an author’s line.",
        ),
  );
  return { title: "Lint", content };
}

function finding({ file, line: number, severity, rule, message, fix, fetch }) {
  const place = `${file}:${number}`;
  return el(
    "li.row.finding",
    el(
      "div.what",
      el(
        "div.named",
        el(`span.mark.${severity === "error" ? "bad" : "warn"}`, severity),
        fetch ? el("a.name", { href: hrefOf(fetch) }, place) : el("b", place),
      ),
      el("p.message", line(message)),
      el("p", "Fix: ", line(fix)),
    ),
    el("span.kind", rule),
  );
}
