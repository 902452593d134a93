"""What a program written against a release relies on. Never regenerate a release's fixtures."""

import sys
from pathlib import Path

import pytest
import yaml
from scratch import Scratch

pytestmark = pytest.mark.long
PROJECT = Path(__file__).parents[2]
RELEASES = sorted(PROJECT.glob("tests/fixtures/release-*"))


def test_flags_exit_codes_json_keys_and_the_python_api_stay(tmp_path):
    today = Scratch(tmp_path).run(sys.executable, Path(__file__).with_name("survey.py")).out
    for release in RELEASES:
        released = (release / "interface.txt").read_text().splitlines()
        assert len(released) > 1000
        assert sorted(set(released) - set(today.splitlines())) == [], release.name


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_hook_ids_stay_with_their_commands_and_stages(release):
    def hooks(path):
        return {hook["id"]: hook for hook in yaml.safe_load(path.read_text())}

    today = hooks(PROJECT / ".pre-commit-hooks.yaml")
    for name, hook in hooks(release / "pre-commit-hooks.yaml").items():
        assert today[name]["entry"] == hook["entry"]
        assert set(today[name]["stages"]) >= set(hook["stages"])
