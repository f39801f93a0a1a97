import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.syntax.encoding import decode

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

TEXTS = [
    "# Café\r\nplain “words” – here\r",
    "# Отчёт\nрезервное копирование базы данных\n",
    "每天凌晨执行数据库备份并上传。一切正常。\n请假需要提前三天申请。\n",
    "# 🚀 launch\n",
    "A",
]


@pytest.mark.parametrize("text", [*TEXTS, ""])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding_and_is_dropped(text, encoding):
    assert decode(("\ufeff" + text).encode(encoding)) == text


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_needs_no_mark(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["café", "“Größe” – 5 €", "Fuß… déjà vu, señor"])
def test_windows_1252_is_read(text):
    assert decode(text.encode("cp1252")) == text


def test_a_stray_byte_does_not_garble_utf8():
    assert decode("naïve 数据 ".encode() + b"caf\xe9") == "naïve 数据 café"
    assert decode(codecs.BOM_UTF8 + b"caf\xe9 d\xe9j\xe0") == "café déjà"


@pytest.mark.parametrize("text", ["some words\0 and more\n", "a\n\0b c d\n", "# Title\n" + "\0" * 101])
def test_stray_zeros_do_not_make_utf16(text):
    assert decode(text.encode()) == text


@seeded
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF32_BE]), st.binary())
def test_any_bytes_give_text_that_can_be_sent(mark, data):
    decode(mark + data).encode("utf-8")


def test_lone_surrogates_are_replaced():
    assert decode("\ufeffa\ud800b".encode("utf-16-le", "surrogatepass")) == "a\ufffdb"
