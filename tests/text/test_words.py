import pytest
from hypothesis import given
from hypothesis import strategies as st

from lume_git.text.tokens import estimate_tokens
from lume_git.text.words import guess_language, length, terms, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't re-run pool_size=20!", ["don't", "re", "run", "pool", "size", "20"]),
        ("Don’t ＲＵＮ Cafe\u0301", ["don't", "run", "café"]),
        ("用Redis做缓存层", ["用", "redis", "做缓", "缓存", "存层"]),
        ("데이터를", ["데이", "이터", "터를"]),
        ("Ещё раз", ["еще", "раз"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


def test_forms_of_a_word_meet_and_small_words_go():
    assert terms("the migrations и миграции") == terms("Migrating, миграция") != []
    assert terms("caches") == terms("caching")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", 0), ("- one — two's", 2), ("迁移 Redis 了。", 4), ("これは本", 4), ("두 단어", 2)],
)
def test_length(text, expected):
    assert length(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "en"),
        ("We met 王 at the office.", "en"),
        ("Ich habe die Tabelle mit dem Team geteilt.", "de"),
        ("Перенесли Redis на staging", "ru"),
        ("把 Redis 迁移到新机器", "zh"),
        ("設定を変更した", "ja"),
    ],
)
def test_guess_language(text, expected):
    assert guess_language(text) == expected


def test_the_estimate_exceeds_the_usual_rules_of_thumb():
    english, russian, chinese = (
        "we moved the export to a replica",
        "мы перенесли базу",
        "迁移数据库",
    )
    assert len(english) / 4 < estimate_tokens(english) < len(english) / 2
    assert estimate_tokens(russian) > len(russian) / 2
    assert estimate_tokens(chinese) >= len(chinese) * 1.5
    assert (estimate_tokens(""), estimate_tokens("\udce9")) == (0, 1)


@given(st.text(), st.text())
def test_a_budget_can_be_spent_piece_by_piece(one, other):
    whole = estimate_tokens(one + other)
    assert estimate_tokens(one) <= whole <= estimate_tokens(one) + estimate_tokens(other)
