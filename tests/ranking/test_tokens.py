import random
import re

import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from clients import ROOT
from ranking import Document, Index, tokens
from ranking.stemming import stem


def words(text):
    return [word for chunk in tokens.chunks(text) for word in tokens.split(chunk).words]


def wholes(text):
    return [word for chunk in tokens.chunks(text) for word in tokens.split(chunk).wholes]


@pytest.mark.parametrize(
    ("text", "parts", "whole"),
    [
        ("blue-green", "blue green", "bluegreen"),
        ("OPS-7731", "ops 7731", "ops7731"),
        ("flush_retry_queue()", "flush retry queue", "flushretryqueue"),
        ("getHTTPStatus", "get http status", "gethttpstatus"),
        ("7.14.2", "7 14 2", "7.14.2"),
        ("v7.14.2", "v 7 14 2", "7.14.2"),
        ("@acme/widgets", "acme widgets", "acmewidgets"),
        ("web/app/boot.ts", "web app boot ts", "bootts"),
        ("web\\app\\boot.ts", "web app boot ts", "webappbootts"),
    ],
)
def test_a_compound_is_its_parts_and_a_whole(text, parts, whole):
    assert words(text) == parts.split()
    assert whole in wholes(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C, C++ and C#.", "c c++ c#"),
        ("Résumé Re\u0301sume\u0301 ＲＥＳＵＭＥ", "resume resume resume"),
        ("Straße Łódź", "strasse lodz"),
        ("the user’s 1,000 APIs", "user 1000 apis"),
        ("IT and it", "it"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("كَتَبَ", "كتب"),
        ("数据库backup", "数据 据库 backup"),
        ("ｶﾞｲﾄﾞ", "ガイ イド"),
        ("ภาษาไทย", "ภาษ าษา ษาไ าไท ไทย"),
        ("3f9c2e1a", "3f9c2e1a"),
    ],
)
def test_words_are_folded(text, expected):
    assert words(text) == expected.split()


@given(st.text(max_size=60))
def test_a_stream_holds_the_stems_of_its_text(text):
    stream = Index.build([Document("a", body=text)]).stream(0)
    assert stream.rpartition(b"|")[2].decode().split() == tokens.stems(text.replace("\0", " "))


def test_stems_are_those_of_snowball():
    with open(f"{ROOT}/ranking/stopwords.py", encoding="utf-8") as file:
        roots = sorted(set(re.findall("[a-z]+", file.read() + re.__doc__ + random.__doc__)))
    endings = "s ies ed ing ingly eed ly ation ational izer fulness ogist ative ement ion e ll y yed ness"
    samples = [root + ending for root in roots for ending in ["", *endings.split()]]
    assert list(map(stem, samples)) == Stemmer.Stemmer("english").stemWords(samples)
