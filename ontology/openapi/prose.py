"""Makes a spec's markdown fit to stand in a bundle, and cuts it down to plain one-line summaries."""

from __future__ import annotations

import html
import re
from functools import lru_cache

from ontology.openapi.spec import line

_SCANNED_CHARS = 4000  # a summary comes from the start of a text, so the rest is never looked at
REMEMBERED = 4096  # texts; operations share their schemas, so the same few come up again and again
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_CODE = re.compile(r"(``[^`\n]+``|`[^`\n]+`)")
_LINK = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(\s*<?((?:[^()\s<>]|\([^()\s]*\))*)>?(?:\s[^()]*)?\)")
_DEFINITION = re.compile(r" {0,3}\[[^\]]+\]:\s*(?!\s|<?(?:https?|mailto):)")
_TAG = re.compile(r"(?i)</?(?:a|b|br|code|div|em|h\d|i|img|li|ol|p|pre|span|strong|sup|ul)(?:\s[^<>]*)?/?>")
_WEB = re.compile(r"(?i)https?://|mailto:")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?](?= |$)|[。！？]")


def block(text: str) -> str:
    """Links into the API's own site become text, headings nest under ours, and an open fence is closed."""
    pieces: list[str] = []
    paragraph: list[str] = []
    fence = ""
    for row in text.split("\n"):
        mark = _FENCE.match(row)
        if fence or mark:
            pieces.extend([_unlinked("\n".join(paragraph)), row] if paragraph else [row])
            paragraph = []
            if mark and (not fence or (mark[1].startswith(fence) and not row[mark.end() :].strip())):
                fence = "" if fence else mark[1]
        elif not _DEFINITION.match(row):
            paragraph.append(re.sub(r"^ {0,3}#{1,2} ", "### ", row.rstrip()))
    return "\n".join([*pieces, fence or _unlinked("\n".join(paragraph))]).strip()


@lru_cache(REMEMBERED)
def inline(text: str, most: int) -> str:
    """One line of plain text that keeps its code spans and is safe to put in markdown."""
    text = _TAG.sub(" ", _LINK.sub(r"\1", text[:_SCANNED_CHARS]))
    text = re.sub(r"(?m)^ *(?:#+ |> |`{3,}.*|~{3,}.*)|\*\*", "", html.unescape(text))
    return _unlinked(clipped(" ".join("".join(filter(_is_text, text)).split()), most))


@lru_cache(REMEMBERED)
def sentence(text: str, most: int) -> str:
    """The first sentence of prose, as plain text."""
    paragraphs = re.split(r"\n\s*\n", re.sub(r"(?m)^ *#+ .*", "", text[:_SCANNED_CHARS]))
    plain = next(filter(None, (inline(each, _SCANNED_CHARS) for each in paragraphs)), "").replace("`", "")
    end = _SENTENCE_END.search(plain)
    return _unlinked(clipped(plain[: end.end()] if end else plain, most))


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0].rstrip(" ,;:")[: most - 1] + "…"


@lru_cache(REMEMBERED)
def code(text: str) -> str:
    return "`" + line(text).replace("`", "'") + "`"


def label(text: str) -> str:
    """Text for between a link's brackets."""
    return re.sub(r"\\?\[", "(", re.sub(r"\\?\]", ")", text)).replace("\\", "/").replace("`", "'")


def _is_text(character: str) -> bool:
    return character.isprintable() or character.isspace()


def _unlinked(text: str) -> str:
    def link(match: re.Match[str]) -> str:
        return match[0] if _WEB.match(match[2]) else match[1]

    parts = _CODE.split(_LINK.sub(link, text))
    for position in range(0, len(parts), 2):
        part = re.sub(r"(?i)</?(?:a|img)(?:\s[^<>]*)?>", "", parts[position]).replace("<!--", "&lt;!--")
        part = re.sub(r"(?i)\]\((?!<?(?:https?://|mailto:))", "] (", part)
        parts[position] = re.sub(r"\[(?=\[)", "[ ", part)  # or it would be read as a wikilink
    return "".join(parts)
