"""Bytes to text, in whichever encoding an editor saved them."""

from __future__ import annotations

import codecs

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)

# How much of a file is looked at to tell unmarked UTF-16 from a stray zero byte.
_SAMPLE_BYTES = 4096
# UTF-16 has a space or a line end in at least every this many bytes, even in Chinese prose.
_BYTES_PER_BLANK = 500
# In Latin UTF-16 most units have a zero, at least this many times as often in one half as in the other.
_ZERO_IMBALANCE = 2


def decode(data: bytes) -> str:
    """The text of a file, without its byte order mark and with its line ends as they are. Never raises."""
    encoding = _wide_encoding(data) if 0 in data or data[:1] >= b"\xfe" else None
    if encoding:
        return data.decode(encoding, "replace").lstrip("\ufeff")
    try:
        return data.decode("utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        return _decode_narrow(data)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if 4 * max(even, odd) > len(sample) and max(even, odd) >= _ZERO_IMBALANCE * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    # Scripts other than Latin have few zeros, but read the right way they still have spaces and line ends.
    blanks, encoding = max((_blanks(sample, name), name) for name in ("utf-16-le", "utf-16-be"))
    if blanks * _BYTES_PER_BLANK < len(sample):
        return None
    return encoding if 2 * blanks > _blanks(sample, "latin-1") or not _is_utf8(sample) else None


def _blanks(sample: bytes, encoding: str) -> int:
    text = sample.decode(encoding, "replace")
    return text.count(" ") + text.count("\n")


def _is_utf8(sample: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return False
    return True


def _decode_narrow(data: bytes) -> str:
    """Keep what is valid UTF-8 if there is more of it than not; every other byte is Windows-1252."""
    marked = data.startswith(codecs.BOM_UTF8)
    valid = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(valid.encode("utf-8"))
    wide_chars = len(valid) - len(valid.encode("ascii", "ignore"))
    windows = bytes(range(256)).decode("cp1252", "replace")
    # Two legacy letters rarely form a UTF-8 sequence by chance, so each sequence outweighs two stray bytes.
    if not marked and 2 * wide_chars < stray_bytes:
        return data.decode("cp1252", "replace")
    escaped = {0xDC00 + byte: windows[byte] for byte in range(128, 256)}
    return data.decode("utf-8", "surrogateescape").translate(escaped).lstrip("\ufeff")
