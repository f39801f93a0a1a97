"""Edit distance, with a swap of neighbours counting as one edit."""


def distance(a: str, b: str, most: int) -> int:
    """The distance, or `most + 1` where it is greater. The work grows with `most`, not with the lengths."""
    if a == b:
        return 0
    if most == 0 or abs(len(a) - len(b)) > most:
        return most + 1
    same = 0
    for x, y in zip(a, b):
        if x != y:
            break
        same += 1
    a, b = a[same:], b[same:]
    if not a or not b:
        return len(a) + len(b)
    rests = [(a[1:], b[1:]), (a[1:], b), (a, b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return 1 + min([distance(x, y, most - 1) for x, y in rests])


def similarity(a: str, b: str, edits: int) -> float:
    return 1 - edits / max(len(a), len(b))
