// Markdown's blocks, as nodes: headings, code, quotes, lists, tables and paragraphs.

import { el } from "../dom.js";
import { inline } from "./inline.js";

const DEEPEST = 20;
const FENCE = /^(\s*)(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})(?:\s(.*))?$/;
const UNDERLINE = /^ {0,3}(=+|--+)\s*$/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( {0,3})([-*+]|\d{1,9}[.)])( {1,4}(?! )| |$)/;
const DIVIDER = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const DEFINITION = /^ {0,3}\[([^[\]^][^[\]]*)\]:\s*<?([^\s<>]+)/;

// Each reader takes the lines and a position, and gives `[node, next position]` if its block starts there.
const READERS = [blank, indented, fenced, comment, hashHeading, rule, quote, list, table, paragraph];

/** A document's body. Headings carry `data-anchor`, the same anchors that the server prints. */
export function render(text, address, links) {
  const lines = text.split("\n").map((line) => line.replace(/^\t+/, (tabs) => "    ".repeat(tabs.length)));
  const defined = lines.map((line) => DEFINITION.exec(line)).filter(Boolean);
  const definitions = new Map(defined.map(([, name, target]) => [name.toLowerCase(), target]));
  return blocks(lines, { address, links, definitions, anchors: new Map(), depth: 0 });
}

function blocks(lines, page) {
  if (page.depth > DEEPEST) return [el("pre", lines.join("\n"))];
  const nodes = [];
  for (let at = 0; at < lines.length;) {
    let found;
    READERS.some((reader) => (found = reader(lines, at, page)));
    nodes.push(found[0]);
    at = found[1];
  }
  return nodes;
}

const nested = (lines, page) => blocks(lines, { ...page, depth: page.depth + 1 });
const indentOf = (line) => line.search(/[^ ]|$/);
const interrupts = (line) =>
  !line.trim() || [FENCE, HEADING, RULE, QUOTE, ITEM].some((start) => start.test(line));

function until(lines, from, ends) {
  let at = from;
  while (at < lines.length && !ends(lines[at], at)) at++;
  return at;
}

function blank(lines, at) {
  return (!lines[at].trim() || DEFINITION.test(lines[at])) && [null, at + 1];
}

function indented(lines, at) {
  if (indentOf(lines[at]) < 4 || FENCE.test(lines[at])) return null;
  const end = until(lines, at, (line) => line.trim() && indentOf(line) < 4);
  return [
    el(
      "pre",
      lines
        .slice(at, end)
        .map((line) => line.slice(4))
        .join("\n")
        .trimEnd(),
    ),
    end,
  ];
}

function fenced(lines, at) {
  const [, margin, fence] = FENCE.exec(lines[at]) ?? [];
  if (!fence) return null;
  const end = until(
    lines,
    at + 1,
    (line) => line.trim().startsWith(fence) && /^(?:`+|~+)$/.test(line.trim()),
  );
  const code = lines.slice(at + 1, end).map((line) => line.slice(Math.min(margin.length, indentOf(line))));
  return [el("pre", code.join("\n")), end + 1];
}

function comment(lines, at) {
  if (!lines[at].trimStart().startsWith("<!--")) return null;
  const end = until(lines, at, (line) => line.includes("-->")) + 1;
  return [el("pre.quiet", lines.slice(at, end).join("\n")), end];
}

function hashHeading(lines, at, page) {
  const [, hashes, text = ""] = HEADING.exec(lines[at]) ?? [];
  return hashes && [heading(hashes.length, text.trim().replace(/(?:^|\s)#+$/, ""), page), at + 1];
}

function heading(level, written, page) {
  const explicit = /\{ ?:? ?#([^\s{}]+) ?\}$/.exec(written);
  const node = el(`h${level}`, inline(written.slice(0, explicit?.index).trim(), page));
  if (page.depth > 0 || !node.textContent) return node;
  const first = explicit?.[1] ?? (slug(node) || "section");
  let anchor = first;
  while (page.anchors.has(anchor)) {
    page.anchors.set(first, page.anchors.get(first) + 1);
    anchor = `${first}-${page.anchors.get(first)}`;
  }
  page.anchors.set(anchor, 0);
  node.dataset.anchor = anchor;
  return node;
}

// GitHub's: of the words that a reader would see there, so without images and tags.
function slug(node) {
  const seen = (child) =>
    child.nodeType === Node.TEXT_NODE
      ? child.data.replace(/<\/?[a-zA-Z][^<>]*>/g, "")
      : child.matches(".image")
        ? ""
        : child.textContent;
  node.normalize();
  const words = [...node.childNodes].map(seen).join("").trim().replace(/\s+/g, " ");
  return words
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}_ -]/gu, "")
    .replaceAll(" ", "-");
}

function rule(lines, at) {
  return RULE.test(lines[at]) && [el("hr"), at + 1];
}

function quote(lines, at, page) {
  if (!QUOTE.test(lines[at])) return null;
  const end = until(lines, at, (line) => !QUOTE.test(line) && interrupts(line));
  return [
    el(
      "blockquote",
      nested(
        lines.slice(at, end).map((line) => line.replace(QUOTE, "")),
        page,
      ),
    ),
    end,
  ];
}

function list(lines, at, page) {
  const marker = ITEM.exec(lines[at])?.[2];
  if (!marker) return null;
  const node = marker.length > 1 ? el("ol", { start: parseInt(marker, 10) }) : el("ul");
  while (at < lines.length && ITEM.exec(lines[at])?.[2].at(-1) === marker.at(-1) && !RULE.test(lines[at])) {
    const [start, margin] = ITEM.exec(lines[at]);
    const isOutside = (line, number) =>
      line.trim() && indentOf(line) < margin.length + 2 && (interrupts(line) || !lines[number - 1].trim());
    const end = until(lines, at + 1, isOutside);
    const first = lines[at]
      .slice(start.length)
      .replace(/^\[([ xX])\] /, (_, done) => (done === " " ? "☐ " : "☑ "));
    const rest = lines.slice(at + 1, end).map((line) => line.slice(Math.min(start.length, indentOf(line))));
    node.append(el("li", nested([first, ...rest], page)));
    at = end;
  }
  return [node, at];
}

const startsTable = (lines, at) => lines[at].includes("|") && DIVIDER.test(lines[at + 1] ?? "");

function table(lines, at, page) {
  if (!startsTable(lines, at)) return null;
  const cells = (line) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replaceAll("\\|", "|"));
  const aligns = cells(lines[at + 1]).map((cell) =>
    !cell.endsWith(":") ? "" : cell.startsWith(":") ? "center" : "right",
  );
  const row = (tag) => (line) =>
    el(
      "tr",
      cells(line).map((cell, column) => el(`${tag}.${aligns[column] ?? ""}`, inline(cell, page))),
    );
  const end = until(lines, at + 2, (line) => !line.includes("|"));
  return [
    el(
      "div.scrolls",
      el("table", el("thead", row("th")(lines[at])), el("tbody", lines.slice(at + 2, end).map(row("td")))),
    ),
    end,
  ];
}

function paragraph(lines, at, page) {
  const end = until(
    lines,
    at + 1,
    (line, number) => interrupts(line) || UNDERLINE.test(line) || startsTable(lines, number),
  );
  const text = (from, to) =>
    lines
      .slice(from, to)
      .map((line) => line.trimStart())
      .join("\n");
  if (!UNDERLINE.test(lines[end] ?? "")) return [el("p", inline(text(at, end), page)), end];
  const before = end - at > 1 && el("p", inline(text(at, end - 1), page));
  return [[before, heading(lines[end].includes("=") ? 1 : 2, lines[end - 1].trim(), page)], end + 1];
}
