"""A table that is packed by year acts as a plain dict does, before and after it is stored."""

from hypothesis import given
from hypothesis import strategies as st

from lume_git.repo.catalogue_table import Packing, Table

PAIRS = Packing(("number", "word"), str, tuple, tuple)
KEYS = st.sampled_from(["2025-12-31", "2025-W01", "2026-01-01", "2026-Q1", "2027-05"])
ROWS = st.tuples(st.integers(0, 2), st.sampled_from(["", "tea", "caf\udce9"]))


@given(st.lists(st.tuples(KEYS, st.none() | ROWS, st.booleans())))
def test_it_agrees_with_a_dict(steps):
    table, plain = Table(PAIRS, {}), {}
    for key, row, is_stored in steps:
        if row is None:
            assert table.pop(key, None) == plain.pop(key, None)
        else:
            table[key] = plain[key] = row
        if is_stored:
            table = Table(PAIRS, dict(table.pages()))
    in_order = sorted(plain.items())
    assert list(table.column("word").items()) == [(key, row[1]) for key, row in in_order if row[1]]
    assert list(table.items()) == in_order and len(table) == len(plain)
