from hypothesis import given
from hypothesis import strategies as st

from ranking.levenshtein import distance
from ranking.near import NearIndex

WORDS = st.text("abcé", min_size=1, max_size=7)


def textbook(a, b):
    rows = [[i + j if i * j == 0 else 0 for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            costs = [rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + (a[i - 1] != b[j - 1])]
            if i > 1 and j > 1 and a[i - 1] == b[j - 2] and a[i - 2] == b[j - 1]:
                costs.append(rows[i - 2][j - 2] + 1)
            rows[i][j] = min(costs)
    return rows[-1][-1]


@given(WORDS, WORDS, st.integers(0, 3))
def test_distance_is_the_textbook_one_up_to_its_bound(a, b, most):
    assert distance(a, b, most) == min(textbook(a, b), most + 1)


@given(st.sets(WORDS, min_size=20, max_size=80), WORDS)
def test_every_string_within_one_edit_is_found(strings, text):
    found = NearIndex(NearIndex.pack(strings)).near(text, 1)
    assert set(found) == {each for each in strings if textbook(text, each) <= 1}


def test_two_edits_are_found_while_one_end_is_whole():
    index = NearIndex(NearIndex.pack(["accommodation", "recommendation"]))
    assert index.near("acomodation", 2) == ["accommodation"]
