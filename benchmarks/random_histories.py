"""Many random histories of a memory on several clones; `tests/histories.py` is the model.

    python benchmarks/random_histories.py [FIRST LAST] [--steps 80] [--keep DIR]

`--keep` saves each history that fails, with a log of its steps.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from isolation import isolate

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from histories import Broken, History


def run(seed, steps, keep):
    with tempfile.TemporaryDirectory() as top:
        isolate(Path(top))
        os.environ.update(TZ="UTC", LUME_NOW="2026-03-26T09:00:00+00:00")
        history, outcome = History(seed, top), "held"
        try:
            history.run(steps)
        except AssertionError as error:
            outcome = error.kind if isinstance(error, Broken) else "crashed"
            print(f"seed {seed}: {str(error)[-400:]}", flush=True)
            if keep:
                Path(top, "log").write_text("\n".join(history.log) + "\n")
                shutil.rmtree(keep / str(seed), ignore_errors=True)
                shutil.copytree(top, keep / str(seed), symlinks=True)
    counts = {"tokens": len(history.tokens), "redacted": len(history.redacted)}
    return Counter({outcome: 1, **counts, **history.left_to_a_person})


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("seeds", type=int, nargs="*", default=[1, 200])
    parser.add_argument("--steps", type=int, default=80)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    seeds = range(options.seeds[0], options.seeds[-1] + 1)
    with ProcessPoolExecutor() as pool:
        totals = sum(
            pool.map(partial(run, steps=options.steps, keep=options.keep), seeds), Counter()
        )
    print(", ".join(f"{name}: {count:,}" for name, count in sorted(totals.items())))
    return totals["held"] != len(seeds)


if __name__ == "__main__":
    sys.exit(main())
