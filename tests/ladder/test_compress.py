"""Checkpoints, and the way back."""

from datetime import date

from scratch import set_clock

SATURDAY = date(2026, 4, 11)
TEXT = "---\nmood: fine\n---\n# Saturday\n\n" + "".join(
    f"## {9 + n // 60:02}:{n % 60:02} — Job {n}\n\nWe decided to ship build {n}.\nIt took long.\n\n"
    for n in range(90)
)


def saturday(repo):
    layout = repo.open().layout
    repo.commit({layout.day_file(SATURDAY): TEXT}, verify=False)
    set_clock("2026-04-12T04:00")
    return layout.day_file(SATURDAY), layout.compressed_file(SATURDAY)


def shown(repo):
    return repo.lume("show", "2026-04-11", "--json").json


def test_a_checkpoint_changes_nothing_for_readers_and_can_be_undone(either):
    path, raw = saturday(either)
    start, ids = either.head(), [entry["id"] for entry in shown(either)["entries"]]
    either.lume("compress", "yesterday")
    assert 20 <= either.read(path).count("\n") - 3 <= 60
    assert either.git("show", "--format=", "--name-only").out.split() == sorted([path, raw])
    assert [entry["id"] for entry in shown(either)["entries"]] == ids
    assert not shown(either)["summary"]["stale"]
    assert "already" in either.lume("compress", "yesterday").out
    assert "append-only" in either.commit({raw: None}, status=1).said
    either.git("checkout", "HEAD", "--", raw)
    either.lume("compress", "yesterday", "--undo")
    assert either.read(path) == TEXT and not (either / raw).exists()
    assert "not compressed" in either.lume("compress", "yesterday", "--undo", status=1).err
    either.lume("verify", f"{start}..HEAD")


def test_text_after_a_checkpoint_is_raw(either):
    path, raw = saturday(either)
    either.lume("compress", "yesterday")
    either.append(path, "An afterthought.\n")
    assert shown(either)["summary"]["stale"]
    either.lume("compress", "yesterday")
    assert "An afterthought." in either.read(raw) and not shown(either)["summary"]["stale"]
    either.append(path, "\n## 23:00 — Last\n\nOne more.\n")
    either.lume("compress", "yesterday", "--undo")
    assert either.read(path).startswith(TEXT) and len(shown(either)["entries"]) == 92


def test_a_day_file_in_a_folder_of_its_own_is_compressed_there(workspace):
    path = "memory/daily/2026-04-11.md"
    workspace.commit({path: TEXT}, verify=False)
    workspace.lume("compress", "today")
    assert "A checkpoint" in workspace.read(path)
    workspace.lume("compress", "today", "--undo")
    assert workspace.read(path) == TEXT


def test_a_close_can_compress_with_the_model_s_summary(repo, model):
    repo.set_policy(steps={"compress": True})
    path, _ = saturday(repo)
    model.say("A day of builds. " * 140 + "\n<!-- lume end-checkpoint -->\nStill inside.")
    assert repo.lume("close", "--json").json["compressed"] == ["2026-04-11"]
    assert "A day of builds." in repo.read(path) and len(model.prompts) == 1
    assert len(shown(repo)["entries"]) == 90


def test_with_no_model_a_checkpoint_lists_the_entries_and_quotes_none(either):
    path = either.open().layout.day_file(SATURDAY)
    either.commit({path: "## 09:00 — Pool\n\nWe decided to keep the pool.\n"}, verify=False)
    set_clock("2026-04-12T04:00")
    either.lume("compress", "yesterday")
    assert "- 09:00 Pool (" in either.read(path) and "decided" not in either.read(path)
