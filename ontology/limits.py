"""The sizes beyond which input is refused by name, and the size of what we send."""

FILE_BYTES = 20_000_000
FRONTMATTER_BYTES = 1_000_000
NESTING = 100
FILES = 500_000
QUERY_CHARS = 10_000
MESSAGE_BYTES = 4 * 1024 * 1024
TOP_K = 50

# Codex cuts the middle out of a result above about 40,000 bytes, and counts our text after JSON has escaped it.
RESULT_BYTES = 32_000
RESULT_ROOM = RESULT_BYTES - 1000  # leaving some for a note that is added later
