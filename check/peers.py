"""bm25s, tantivy and SQLite FTS5 behind one shape: `engine(texts, language)` gives `search(query, count)`.

For quality each is fed the same words: the language's Snowball stems less our stop words, and character pairs for
Chinese, Japanese and Thai. A text is a (title, rest) pair, and a search returns positions in `texts`.
"""

import re
import sqlite3

import bm25s
import Stemmer
import tantivy

from ranking.stopwords import FILLER, FOREIGN, STOP

_WORD = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+)|((?:[^\W_]|[\u0900-\u097f])+)")
_STOPS = {"english": STOP | FILLER, "german": FOREIGN[0], "spanish": FOREIGN[1], "russian": FOREIGN[9]}


def analyser(language):
    stem = Stemmer.Stemmer(language).stemWord if language else str
    stops = _STOPS.get(language, ())

    def words(text):
        found = []
        text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
        for run, word in _WORD.findall(re.sub(r"(?<=[a-z0-9])(?=[\u0e00-\u9fff])", " ", text)):
            if run:
                found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
            elif word not in stops:
                found.append(stem(word))
        return found

    return words


def bm25s_engine(texts, language):
    words = analyser(language)
    model = bm25s.BM25()
    model.index([words(f"{title} {rest}") for title, rest in texts], show_progress=False)

    def search(query, count):
        found, scores = model.retrieve([words(query)], k=min(count, len(texts)), show_progress=False)
        return [int(at) for at, score in zip(found[0], scores[0]) if score > 0]

    return search


def tantivy_engine(texts, language):
    words = analyser(language)
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="whitespace")
    builder.add_integer_field("at", stored=True)
    schema = builder.build()
    index = tantivy.Index(schema)
    writer = index.writer(num_threads=1)
    for at, (title, rest) in enumerate(texts):
        writer.add_document(tantivy.Document(text=" ".join(words(f"{title} {rest}")), at=at))
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(query, count):
        terms = [
            (tantivy.Occur.Should, tantivy.Query.term_query(schema, "text", each)) for each in words(query)
        ]
        return [
            searcher.doc(at)["at"][0]
            for _, at in searcher.search(tantivy.Query.boolean_query(terms), count).hits
        ]

    return search


def fts5_engine(texts, language, words=None, tokenizer="ascii"):
    words = words or analyser(language)
    database = sqlite3.connect(":memory:")
    database.execute(f"create virtual table pages using fts5(title, rest, tokenize='{tokenizer}')")
    rows = [(at, " ".join(words(title)), " ".join(words(rest))) for at, (title, rest) in enumerate(texts)]
    database.executemany("insert into pages(rowid, title, rest) values (?, ?, ?)", rows)

    def search(query, count):
        match = " OR ".join(f'"{word}"' for word in words(query)) or '""'
        sql = "select rowid from pages where pages match ? order by bm25(pages, 2, 1) limit ?"
        return [row[0] for row in database.execute(sql, (match, count))]

    return search


ENGINES = {"bm25s": bm25s_engine, "tantivy": tantivy_engine, "fts5": fts5_engine}
