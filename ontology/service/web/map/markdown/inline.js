// Markdown within a paragraph, as nodes. HTML stays text, and nothing is loaded.

import { decode, hrefOf } from "../addresses.js";
import { el } from "../dom.js";

const DEEPEST = 8;
const ENTITIES = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: "\u00a0",
  mdash: "—",
  ndash: "–",
  hellip: "…",
  copy: "©",
};
const LABEL = /(?:[^[\]]|\[[^[\]]{0,300}\]){0,600}/.source;

// Every repetition is bounded or stops at its own opening character, which keeps hostile text near linear.
const TOKEN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/.source,
    /(?<!`)(?<ticks>`{1,8})(?!`)(?<code>[^]{1,2000}?)(?<!`)\k<ticks>(?!`)/.source,
    /!?\[\[(?<wiki>[^[\]\n]+)\]\]/.source,
    `(?<bang>!?)\\[(?<label>${LABEL})\\]\\((?<target>(?:[^()\\n]|\\([^()\\n]*\\)){0,2000})\\)`,
    /\[(?<cited>[^[\]]{1,300})\](?:\[(?<reference>[^[\]]{0,300})\])?/.source,
    /<(?<angled>(?:https?:\/\/|mailto:)[^\s<>]+)>|(?<![\w"'=])(?<bare>https?:\/\/[^\s<>]*[^\s<>.,;:!?'")\]*_])/
      .source,
    /(?<pair>\*\*|(?<!\w)__|~~)(?=\S)(?<strong>[^]{1,1000}?)(?<=\S)\k<pair>(?![*_])/.source,
    /\*(?=[^\s*])(?<starred>(?:[^*]|\*\*[^*]{1,300}\*\*){1,1000}?)(?<=\S)\*(?!\*)/.source,
    /(?<![\p{L}\p{N}_])_(?=[^\s_])(?<lined>[^_]{1,1000})(?<=\S)_(?![\p{L}\p{N}_])/u.source,
    /&(?<entity>#[0-9]{1,6}|#x[0-9a-fA-F]{1,5}|[a-z]{2,6});|(?<newline> {2}\n|\\\n)/.source,
  ].join("|"),
  "gu",
);

/** `page` has the document's `address`, its `links` as the server resolved them, and its link `definitions`. */
export function inline(text, page, depth = 0) {
  if (depth > DEEPEST) return [text];
  const nodes = [];
  let at = 0;
  for (const match of text.matchAll(TOKEN)) {
    nodes.push(
      text.slice(at, match.index),
      token(match, page, (inner) => inline(inner, page, depth + 1)),
    );
    at = match.index + match[0].length;
  }
  return [...nodes, text.slice(at)];
}

function token({ 0: written, groups: found }, page, within) {
  if (found.escaped) return found.escaped;
  if (found.code) return el("code", found.code.replace(/^ (.*) $/s, "$1"));
  if (found.wiki) {
    const [target, label] = found.wiki.split(/\\?\|/);
    return link(target.trim(), true, label ?? target, page);
  }
  if (found.target !== undefined) {
    const target = found.target
      .trim()
      .replace(/^<([^<>]*)>.*$/, "$1")
      .split(/\s["']/)[0]
      .trim();
    if (!found.bang) return link(target, false, within(found.label), page);
    return el(
      "span.image",
      isExternal(target) ? external(target, found.label || "image") : found.label || target,
    );
  }
  if (found.cited) {
    const target = page.definitions.get((found.reference || found.cited).toLowerCase());
    return target
      ? link(target, false, within(found.cited), page)
      : ["[", within(found.cited), written.slice(found.cited.length + 1)];
  }
  if (found.angled || found.bare) return external(found.angled ?? found.bare, found.angled ?? found.bare);
  if (found.strong) return el(found.pair === "~~" ? "del" : "strong", within(found.strong));
  if (found.starred || found.lined) return el("em", within(found.starred ?? found.lined));
  return found.newline ? el("br") : (character(found.entity) ?? written);
}

function character(entity) {
  if (entity[0] === "#") return String.fromCodePoint(Number(entity.replace("#", "0")));
  return Object.hasOwn(ENTITIES, entity) ? ENTITIES[entity] : null;
}

const isExternal = (target) => /^(?:https?:\/\/|mailto:)/i.test(target);

function external(target, label) {
  return el("a.external", { href: target, target: "_blank", rel: "noopener noreferrer" }, label);
}

// A link leads only to the web, to a section of this page, or to where the server says. Any other stays text.
function link(target, wiki, label, page) {
  if (isExternal(target)) return external(target, label);
  const resolved = page.links.find((each) => each.target === target && each.wiki === wiki)?.fetch;
  const address =
    resolved ?? (target.startsWith("#") && `${page.address}#${encodeURIComponent(decode(target.slice(1)))}`);
  return address
    ? el("a", { href: hrefOf(address) }, label)
    : el("span.unresolved", { title: `Not served here: ${target}` }, label);
}
