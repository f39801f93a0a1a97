"""Print for a person: styled and wrapped on a terminal, plain in a pipe."""

from __future__ import annotations

import os
import re
import sys

from ontology.printing import tables
from ontology.shapes import Json

_BOLD, _DIM, _CYAN = "1", "2", "36"
_WIDEST = 100


def show(text: str, end: str = "\n") -> None:
    sys.stdout.write(_harmless(text) + end)


def show_hits(found: Json) -> None:
    lines = []
    for rank, hit in enumerate(found["results"], 1):
        labels = ", ".join(filter(None, [hit["type"], *tables.marks(hit), hit.get("method")]))
        lines.append(
            f"{rank}. {_styled(hit['title'], _BOLD)}" + (_styled(f" ({labels})", _DIM) if labels else "")
        )
        lines.append("   " + _styled(hit["address"], _CYAN))
        lines += [f"   {line}" for line in _wrapped(_harmless(hit["passage"]))]
        lines += [_styled(f"   {line}", _DIM) for line in _explained(hit)]
        lines.append("")
    lines += [f"Corrected {typed} to {meant}." for typed, meant in found.get("corrected", {}).items()]
    lines += [f"Found nowhere: {', '.join(found['unmatched'])}."] if "unmatched" in found else []
    lines += [_harmless(found["note"])] if "note" in found else []
    print("\n".join(lines).rstrip())


def show_progress(done: int, total: int, least: int = 200) -> None:
    """Fewer files than `least` are done before anyone could read it."""
    if total >= least:
        sys.stderr.write(f"\rIndexing {done:,} of {total:,} files" if done < total else f"\r{'':40}\r")
        sys.stderr.flush()


def _explained(hit: Json) -> list[str]:
    if "explain" not in hit:
        return []
    ranks, words = hit["explain"]["ranks"], hit["explain"]["words"]
    votes = [
        f"{name} {f'#{ranks[name]}' if name in ranks else 'no vote'}"
        for name in ("bm25f", "jaccard", "levenshtein")
    ]
    shares = [f"{word} {words[word]:.0%}" for word in sorted(words, key=words.get, reverse=True)]
    return [f"score {hit['score']}: {', '.join(votes)}", f"words: {', '.join(shares) or 'none'}"]


def _harmless(text: str) -> str:
    """A document's control characters must not drive the terminal."""
    return (
        re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)", "�", text) if sys.stdout.isatty() else text
    )


def _styled(text: str, style: str) -> str:
    capable = os.environ.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
    coloured = sys.stdout.isatty() and capable and not os.environ.get("NO_COLOR")
    return f"\x1b[{style}m{_harmless(text)}\x1b[0m" if coloured else _harmless(text)


def _wrapped(text: str) -> list[str]:
    lines = [line for line in text.split("\n") if line.strip()]
    if not sys.stdout.isatty():
        return lines
    import shutil
    import textwrap

    width = max(20, min(_WIDEST, shutil.get_terminal_size().columns) - 4)
    return [piece for line in lines for piece in textwrap.wrap(line, width)]
