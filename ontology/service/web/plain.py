"""Text for an agent that can only GET: whether it was asked for, and URLs that can be fetched as printed."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote

_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_TEXT_TYPES = ("text/plain", "text/markdown", "text/*")


def prefers_text(accept: str) -> bool:
    """JSON wins a tie, since HTTP libraries send `application/json, text/plain, */*` unasked."""
    if "text/" not in accept:
        return False
    weights = {}
    for item in accept.lower().split(","):
        weight = re.search(r";\s*q=([01](?:\.[0-9]*)?)", item)
        weights[item.partition(";")[0].strip()] = float(weight[1]) if weight else 1.0
    return max(weights.get(kind, 0.0) for kind in _TEXT_TYPES) > weights.get("application/json", 0.0)


class Urls(NamedTuple):
    base: str
    by_query: bool  # text was asked for with `format=text`, so every URL asks for it again

    def whole(self, address: str) -> str:
        """In ASCII, which `urllib` insists on."""
        path, mark, anchor = quote(address, safe=_ASCII, errors="replace").partition("#")
        suffix = f"{'&' if '?' in path else '?'}format=text" if self.by_query else ""
        return self.base + path + suffix + mark + anchor

    def within(self, text: str) -> str:
        """`text`, which was printed with our base, with each of its URLs as `whole` gives it."""
        return re.sub(rf"(?<!\S){re.escape(self.base)}(/v1/\S+)", lambda found: self.whole(found[1]), text)

    def completed(self, text: str) -> str:
        """The same for text that may have bare addresses, such as an error's."""
        pattern = r"(?<![^\s(])/v1/(?:regions|nodes)[^\s()]*"
        return re.sub(pattern, lambda found: self.whole(found[0]), self.within(text))
