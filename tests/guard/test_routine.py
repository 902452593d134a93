from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from scratch import SHARDS, TOKEN

from lume_git.git.trees import Blob, Commit, Difference
from lume_git.guard.change import Change
from lume_git.guard.fast_path import is_plain_write
from lume_git.guard.rules import judge

NOW = datetime(2026, 4, 11, 14, 5, tzinfo=UTC)
OLD = "## 09:00 — Old\n\nKept.\n"
PLAIN = {
    "path": f"{SHARDS}/one.md",
    "kept": OLD,
    "heading": "14:05 — New",
    "session": "one",
    "body": "Fine.",
}
TWISTS = [
    *(("path", path) for path in (f"{SHARDS}/a b.md", "memory/daily-journals/2026-04-11.md")),
    *(("path", PLAIN["path"].replace("2026-04-11", day)) for day in ("2026-04-12", "2025-04-11")),
    *(("kept", kept) for kept in ("", OLD.upper(), OLD[:-3])),
    *(("heading", text) for text in ("14:30 — Soon", "24:00 — No", "odd", f"14:05 — {TOKEN}")),
    ("session", "two"),
    *(("body", body) for body in ("## odd", "<<<<<<< HEAD", "\udcff", "\0", TOKEN, "```", "日本")),
]


@pytest.mark.long
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(twists=st.lists(st.sampled_from(TWISTS), max_size=2))
@example(twists=[])
def test_the_short_cut_passes_only_what_the_rules_pass(repo, twists):
    opened, made = repo.open(), {**PLAIN, **dict(twists)}
    marker = f"<!-- lume id=1 session={made['session']} at=x -->"
    old, new = Blob("100644", "old"), Blob("100644", "new")
    texts = {old: OLD, new: f"{made['kept']}\n## {made['heading']}\n{marker}\n\n{made['body']}\n"}
    differences = {opened.git.head(): [Difference(made["path"], old, new)]}
    commit = Commit("id", tuple(differences), int(NOW.timestamp()), "", "", differences)
    if is_plain_write(commit, opened.config, texts):
        change = Change.of_differences(opened.git, opened.config, differences, NOW, texts=texts)
        assert judge(change) == []
    else:
        assert twists
