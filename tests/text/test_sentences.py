import pytest
from hypothesis import given
from hypothesis import strategies as st

from lume_git.text.sentences import sentences, split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Wu ran v1.2 of a.py. It failed.", ["Dr. Wu ran v1.2 of a.py.", "It failed."]),
        ("Run `a. B` now. Done.", ["Run `a. B` now.", "Done."]),
        ("# Title\n- one\n  wrapped\n2. Two\n> Three", ["one wrapped", "Two", "Three"]),
        ("## A\n\n- [ ] b\n- [x] c\n|d|e|\n|-|-|", ["b", "c", "d | e"]),
        ("Status: green\r\nOwner: Ann\r\n", ["Status: green", "Owner: Ann"]),
        ("Before.\n````\n```\nCode.\n````\nAfter.", ["Before.", "After."]),
        ("<!-- lume id=1 -->\nText.\n\n---\n", ["Text."]),
        ("<!-- never closed\n\nText.", ["Text."]),
        ("今天很好。我们决定了！", ["今天很好。", "我们决定了！"]),
        ("Bad caf\udce9. Next.", ["Bad caf\udce9.", "Next."]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_a_long_paragraph_is_split_like_a_short_one():
    assert sentences("One more line here. " * 1000) == ["One more line here."] * 1000


@given(st.text() | st.text('aB.?" \n`(。\u2028'))
def test_splitting_keeps_every_letter(text):
    kept = "".join(split_sentences(text))
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))
