// The hits that an agent would get, with their passages.

import { hrefOf } from "../addresses.js";
import { ask } from "../api.js";
import { count, el } from "../dom.js";
import { holders } from "../holders.js";
import { hueOf, regionHolding } from "../known.js";
import { picks } from "../picks.js";
import { heading, marks } from "../rows.js";

const HITS = 12;
const SHORTEST_MARKED = 3; // letters, where a script puts spaces between words
const SMALL_WORDS = new Set(
  "the and for how what when where which who why with does can are our you from that this".split(" "),
);

export async function searchView({ query }) {
  const q = query.get("q")?.trim();
  if (!q)
    return {
      title: "Search",
      content: el(
        "div.page.slim",
        heading("Search", "Type a question, or the words that a document would use."),
      ),
    };
  const found = await ask(`/v1/search?${new URLSearchParams({ q, top_k: HITS })}`);
  const corrected = Object.entries(found.corrected ?? {});
  const words = wordPattern([q, ...corrected.map(([, right]) => right)].join(" "));
  const content = el(
    "div.page.slim",
    heading(
      found.results.length
        ? `${found.results.length === HITS ? "The best " : ""}${count(found.results.length, "hit")}`
        : "No hits",
      "",
      el(
        "p.quiet",
        `For “${q}”, in the order that an agent gets them.`,
        corrected.map(([wrong, right]) => ` Read “${wrong}” as “${right}”.`),
        found.unmatched && ` Found nowhere: ${found.unmatched.join(", ")}.`,
      ),
    ),
    found.results.length
      ? el(
          "ol.rows",
          found.results.map((each) => hit(each, words)),
        )
      : el(
          "p.notice",
          "That does not show that the answer is missing. Try other words, or ",
          el("a", { href: "#/" }, "pick an area"),
          ".",
        ),
  );
  return { title: q, content };
}

function hit(found, words) {
  const region = regionHolding(found.id);
  return el(
    "li.row.hit",
    { "--hue": hueOf(region) },
    el(
      "div.what",
      el(
        "div.named",
        el("a.name", { href: hrefOf(found.address) }, marked(found.title, words)),
        marks(found),
      ),
      el("p.path", found.address.replace(/^\/v1\/nodes\/|\/body(?=#|$)/g, "")),
      el("p.passage", passage(found.passage, words)),
      holders(found.address),
    ),
    el("span.kind", found.type),
    picks(found.address, found.title),
  );
}

function passage(text, words) {
  const bare = text
    .replace(/\[([^[\]]+)\]\([^()]*\)/g, "$1")
    .replace(/^\|[ :|-]+\|\n|^> |\*\*/gm, "")
    .replace(/^#+ (.*)(\s*)/gm, (_, words, more) => (more ? `${words}: ` : words))
    .replace(/\s*\n(?![-*|] |\d+\. )/g, " ")
    .replace(/\n+/g, "\n");
  return bare
    .split(/`([^`\n]+)`/)
    .map((piece, at) => (at % 2 ? el("code", marked(piece, words)) : marked(piece, words)));
}

// A rough stand-in for the server's stemmer: a word matches by its start, less a common ending.
function wordPattern(text) {
  const words = (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).filter(
    (word) => !SMALL_WORDS.has(word),
  );
  const forms = words.flatMap((word) => {
    if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word)) return [word];
    return word.length < SHORTEST_MARKED
      ? []
      : [`(?<![\\p{L}\\p{N}])${word.replace(/(?<=.{4})(?:ing|e[sd]?|s)$/, "")}\\p{L}{0,4}(?!\\p{L})`];
  });
  return new RegExp(`(${forms.join("|") || "(?!)"})`, "iu");
}

function marked(text, words) {
  return text.split(words).map((piece, at) => (at % 2 ? el("mark", piece) : piece));
}
