"""A few of the random histories. `benchmarks/random_histories.py` runs hundreds."""

import pytest
from histories import Broken, History


@pytest.mark.long
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 8, 11])
def test_nothing_is_lost_doubled_returned_or_stuck(seed, tmp_path):
    history = History(seed, tmp_path)
    try:
        history.run(50)
    finally:
        print("\n".join(history.log))


@pytest.mark.long
def test_the_ledger_notices_a_sync_that_mends_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("lume_git.guard.append_only._judged", lambda *_: [])
    history = History(1, tmp_path)
    history.set_up()
    clone = history.clones[0]
    history.append(clone)
    history.sync(clone)
    history.put(clone, history.journals(clone)[0], "Something else.\n")
    history.settle()
    with pytest.raises(Broken, match="lost"):
        history.check()
