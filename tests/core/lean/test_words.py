import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core import _fulltext
from recall.core._lean.stem import stem
from recall.core._lean.words import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ERR_REQUIRE_ESM", "err require esm"),
        ("parseHTTPResponse", "parsehttpresponse parse http response"),
        ("src/app.py:12", "src app py 12"),
        ("Café Đà Nẵng", "cafe da nang"),
        ("数据库", "数据 据库"),
        ("调用getUser失败", "调用 getuser get user 失败"),
        ("ﾃﾞｰﾀ", "デー ータ"),
        ("캐시가", "캐시 시가"),
        ("don’t — ok 🎉", "dont ok"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    "forms",
    [
        "cache cached caches caching",
        "retry retries retried retrying",
        "run runs running ran",
        "connect connection connections connected",
        "fail failed failure fails",
        "migrate migration migrating",
        "commit commits committed",
    ],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len({stem(word) for word in forms.split()}) == 1


@given(st.text() | st.text('ab "*-():^ANDOR NEAR数'))
def test_any_text_makes_a_query_that_finds_itself(text):
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE VIRTUAL TABLE t USING fts5(body, tokenize='{_fulltext.TOKENIZER}')")
    database.execute("INSERT INTO t VALUES (?)", [_fulltext.indexed(text + " anchor")])
    query = _fulltext.any_of([*_fulltext.query_terms(text), "anchor"])
    assert database.execute("SELECT count(*) FROM t WHERE t MATCH ?", [query]).fetchone() == (1,)
    database.close()
