"""Markdown within a line: plain text, anchors, searchable text and links."""

from __future__ import annotations

import re
import unicodedata
from typing import Iterator, NamedTuple

_HTML = (
    "a|abbr|b|blockquote|br|center|code|dd|del|details|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|iframe|img|"
    "kbd|li|ol|p|picture|pre|section|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video"
)
_TAG = rf"</?(?:{_HTML})(?:[ \t/][^<>\n]*)?>"
_SHORTCODE = r"\{\{[<% ][^{}\n]*\}\}|\{%[^{}\n]*\}|:(?:material|octicons|fontawesome|simple)-[a-z0-9-]{1,60}:"
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_CODE = r"``(?:[^`\n]|`(?!`)){1,500}``|`[^`\n]+`"
# Patterns that few files need are kept as text, for `re` to compile on first use.
_NOT_TEXT = (
    rf"!\[\[[^\[\]]*\]\]|!\[[^\[\]]*\](?:{_TARGET}|\[[^\[\]]*\])|\[\^[^\[\]]*\]|<!--(?:[^<>]|(?<!--)>)*-->|{_TAG}"
    rf"|</[A-Z][\w.]*>|(?<!\w)<[A-Z][\w.]*(?:\s[^<>]*|/)?>|{_SHORTCODE}|\{{/\*[^{{}}]*\}}"
)
_LINKED = (
    rf"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]|\[([^\[\]]*)\](?:{_TARGET}|\[[^\[\]]*\])|<(https?://[^<>\s]*)>"
)
_EMPHASIS = r"\\([!-/:-@\[-`{-~])|(?<![\w*])[*_]{1,3}(?=[^\s*_])([^*\n]{1,300}?)(?<=[^\s*_])[*_]{1,3}(?![\w*])|\*\*|~~"
_LINKS = (
    rf"{_CODE}|\[\[(?P<wiki>[^\[\]\n]+)\]\]|\]\([ \t]*(?:<(?P<angled>[^<>\n]+)>|(?P<bare>(?:[^()\n]|\([^()\n]*\))+)\))"
    r"|^ {0,3}\[[^\[\]\n^][^\[\]\n]*\]:[ \t]*<?(?P<defined>[^\s<>]+)|<a [^<>\n]{0,200}?href=\"(?P<href>[^\"\n<>]+)\""
)
_URL = r"https?://(?:www\.)?([\w.:@-]*)([^\s<>()\[\]\"'`\x80-\xff\u3000-\u303f]*)"
_MARKUP = re.compile(r"[`*_\[<{\\&~]|:[mofs]")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")


class Link(NamedTuple):
    target: str
    wiki: bool
    offset: int = 0


def clip(text: str, most: int) -> str:
    """At most `most` characters, cut between words where it can be."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most)
    return text[: space if space > 0 else max(0, most - 1)].rstrip(" ,;:") + "…"


def plain(text: str) -> str:
    """What a reader would see, on one line."""
    if _MARKUP.search(text):
        codes: list[str] = re.findall(_CODE, text)
        text = re.sub(_CODE, "\0", text.replace("\0", ""))
        numbers = iter(range(len(codes)))
        text = re.sub("\0", lambda _: f"\0{next(numbers)}\0", text)
        text = re.sub(_LINKED, r"\1\2\3", re.sub(_NOT_TEXT, "", text))
        text = re.sub(
            _EMPHASIS, lambda m: m[0] if re.fullmatch(r"__\w+__", m[0]) else m[1] or m[2] or "", text
        )
        if "&" in text:
            from html import unescape

            text = re.sub(r"&#?\w{1,30};", lambda entity: unescape(entity[0]), text)
        text = re.sub(r"\0(\d+)\0", lambda code: codes[int(code[1])].strip("`"), text)
    return " ".join(text.split())


def has_own_words(text: str) -> bool:
    """Whether anything is left to read once links, images and markup are taken away."""
    if _MARKUP.search(text):
        text = re.sub(_LINKED, "", re.sub(_NOT_TEXT, "", text))
    return any(map(str.isalpha, text))


def slug(text: str) -> str:
    """The anchor that GitHub gives a heading."""
    text = unicodedata.normalize("NFC", text).lower()
    return _NOT_IN_SLUG.sub(lambda m: m[0] if unicodedata.category(m[0])[0] == "M" else "", text).replace(
        " ", "-"
    )


def searchable(text: str) -> str:
    """Less link targets, tags and all of a URL but its host. No line is added, removed or emptied."""
    if "](" in text:
        text = re.sub(rf"\]{_TARGET}", "] ", text)
    if "]:" in text:
        text = re.sub(r"(?m)^ {0,3}\[[^\[\]\n^][^\[\]\n]*\]: +\S+(?: +[\"'(][^\n]*)?$", " ", text)
    if "://" in text:
        text = re.sub(_URL, r" \1 ", text)
    if "<" in text:
        text = re.sub(_TAG, " ", text)
    return text


def url_words(text: str) -> str:
    """The steps of the paths of its URLs, once each, however many URLs have them."""
    paths = re.findall(_URL, text) if "://" in text else ()
    return " ".join(dict.fromkeys([step for _, path in paths for step in re.split("[/?&=#]", path)]))


def links(text: str) -> Iterator[Link]:
    """The links that may point into the bundle. Fenced code must already be blanked."""
    if not ("](" in text or "[[" in text or "]:" in text or "href=" in text):
        return
    for match in re.finditer(_LINKS, text, re.MULTILINE):
        if match.lastgroup == "wiki":
            yield Link(match["wiki"].split("|")[0].rstrip("\\").strip(), True, match.start())
        elif match.lastgroup:
            target = re.split(r"\s[\"']", match[match.lastgroup], maxsplit=1)[0].strip()
            named = re.match(
                r"\{\{[<%] *(?:rel)?ref +\"([^\"]+)|\{% *link +([^\s%]+)", match[match.lastgroup]
            )
            if named:  # Hugo and Jekyll look a page up much as a wiki does
                yield Link(named[1] or named[2], True, match.start())
            elif target and not re.match(r"[A-Za-z][\w+.-]*:|//|#|\{[{%]", target):
                yield Link(target, False, match.start())
