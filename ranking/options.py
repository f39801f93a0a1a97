"""What a caller may tune. The defaults are the configuration that we measure."""

from typing import NamedTuple


class Options(NamedTuple):
    rrf_k: float = 60
    rrf_weight_bm25f: float = 1
    rrf_weight_jaccard: float = 1
    rrf_weight_levenshtein: float = 0.5
    fuzzy_expand: bool = True
    fuzzy_max_ratio: float = 0.34
    fuzzy_min_token_len: int = 4
    fuzzy_weight_power: float = 2
    # Each signal below is weighed against a plain query word; 0 turns it off.
    adjacency: float = 0.45  # two query words side by side; more favours phrasing over topic
    sections: float = 1.0  # query words close together, in long documents
    feedback: float = 0.2  # likeness to the best hits, in long documents; it never changes the first
    wholes: float = 0.5  # `blue-green` as one word, beside its parts
    families: float = 0.7  # the share of a non-English word's weight that goes to its inflected forms
