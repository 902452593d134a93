import sys
from pathlib import Path

import pytest
from scratch import Scratch

TORTURE = Path(__file__).parents[2] / "benchmarks/torture.py"


@pytest.mark.long
def test_a_short_run_loses_nothing(tmp_path):
    options = ("--entries", "150", "--kills", "10", "--writers", "12", "--pause", "2")
    verdict = Scratch(tmp_path).run(sys.executable, TORTURE, *options).json
    assert verdict["acknowledged"] >= 150 and verdict["kills"] >= 10
    assert (verdict["lost"], verdict["doubled"], verdict["identical"]) == (0, 0, True)
