"""What `verify` remembers never changes what it finds."""

import json
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from scratch import TOKEN
from snapshots import run_once

import lume_git

RECORD = ".git/lume/cache/checked-history.json"
NOTE = "".join(f"- Supplier {name} ships on day {len(name)}.\n" for name in ("Ash", "Birch", "Yew"))


def verdict(repo, **env):
    return repo.lume("verify", "--json", status=None, env=env).json


def forget_the_faults(repo):
    """Make a record by which every commit passed, so that a run shows whether it trusts it."""
    with patch("lume_git.guard.checked.Walk.note"):
        repo.lume("verify", status=1)


@pytest.fixture
@run_once
def lost(repo):
    repo.commit({repo.write("Kept")["path"]: None}, verify=False)
    repo.lume("verify", status=1)
    return repo


@pytest.mark.long
def test_it_finds_what_a_full_run_finds_after_every_step(plain):
    other = "agents/scout/memory/2026-04-09.md"
    plain.commit({"memory/2026-04-09.md": NOTE, other: NOTE, "memory/2026-04-10.md": "- Old.\n"})
    plain.commit({"memory/2026-04-09.md": "- Overwritten.\n"})
    plain.lume("init", "--root", "memory")

    def on_a_branch():
        plain.git("switch", "-qc", "side", "HEAD~3")
        plain.commit({"memory/2026-04-10.md": "- Else.\n"}, verify=False)

    def merged():
        plain.git("switch", "-q", "main")
        plain.git("merge", "-q", "--no-verify", "--no-edit", "side")

    def rewritten():
        plain.git("reset", "-q", "--hard", "HEAD~4")
        plain.git("branch", "-D", "side")
        plain.git("reflog", "expire", "--expire=now", "--all")
        plain.git("gc", "-q", "--prune=now")

    policy = plain.read(".lume.toml")
    loosened = policy.replace('secret = "error"', 'secret = "off"')
    steps = [
        lambda: plain.commit({"memory/suppliers.md": NOTE.upper().replace("SHIPS", "bills")}),
        lambda: plain.write("Harmless"),
        lambda: plain.commit({"memory/suppliers.md": None, other: None}),
        lambda: plain.commit({".lume.toml": loosened}, verify=False),
        lambda: plain.commit({"memory/ci.md": f"{TOKEN}\n"}, verify=False),
        on_a_branch,
        merged,
        lambda: plain.lume("restore", "--history"),
        lambda: plain.lume(
            "allow", plain.git("rev-parse", "side").out.strip(), "--reason", "x", status=None
        ),
        lambda: plain.lume("redact", "--text", TOKEN),
        rewritten,
        lambda: plain.commit({".lume.toml": policy, "memory/rota.md": NOTE}, verify=False),
        lambda: plain.lume("redact", "--text", "Birch ships"),
        lambda: plain.commit({"memory/again.md": NOTE}, verify=False),
        lambda: plain.commit({"README.md": "Harmless.\n"}, verify=False),
    ]
    codes = set()
    for step in steps:
        step()
        full = verdict(plain, CI="true")
        assert verdict(plain) == verdict(plain) == full
        codes.update(finding["code"] for finding in full["findings"])
    assert codes >= {"lost", "wiped", "loosened", "credential", "redacted"}
    assert TOKEN not in plain.read(RECORD)


def test_it_is_trusted_only_for_a_local_run_of_the_whole_history(lost):
    forget_the_faults(lost)
    lost.lume("verify")
    lost.lume("verify", status=1, env={"CI": "true"})
    lost.lume("verify", "--pushed", "HEAD..HEAD", status=1)
    lost.lume("verify", f"{'0' * 40}..HEAD", status=1)


def test_a_tip_that_passed_is_trusted_locally_until_the_next_redaction(repo):
    repo.commit({"memory/suppliers.md": NOTE})
    repo.lume("redact", "--text", "Birch ships")
    repo.lume("verify")
    repo.commit({"memory/again.md": NOTE}, verify=False)
    with patch("lume_git.guard.ref_updates.returned_text", return_value=[]):
        repo.lume("verify")
    repo.lume("verify")
    repo.lume("verify", status=1, env={"CI": "true"})
    repo.lume("verify", "--pushed", "HEAD..HEAD", status=1)
    repo.commit({"memory/door.md": "- The door code is zebra-4471.\n"})
    repo.lume("redact", "--text", "zebra-4471")
    assert "memory/again.md" in repo.lume("verify", status=1).out


def test_a_move_of_the_days_into_the_root_shows_their_earlier_losses(plain):
    days = [f"2026-04-0{number}.md" for number in (1, 2, 3)]
    plain.commit(dict.fromkeys(days, NOTE))
    plain.commit({days[0]: "- Overwritten.\n"})
    plain.lume("init", "--root", "memory", "--layout", "workspace")
    plain.lume("verify", "--all")
    (plain / "memory").mkdir(exist_ok=True)
    plain.git("mv", *days, "memory")
    plain.commit()
    assert verdict(plain) == verdict(plain, CI="true")
    plain.lume("verify", "--all", status=1)


def test_a_graft_hides_no_commit(lost):
    lost.put(".git/info/grafts", f"{lost.head()}\n")
    (lost / RECORD).unlink()
    lost.lume("verify", status=1)


def test_one_wrong_digit_hides_no_loss(lost):
    wrong = f"{int(lost.head(), 16) ^ 1:040x}"
    lost.put(RECORD, json.dumps({**json.loads(lost.read(RECORD)), "noted": [wrong]}))
    lost.lume("verify", status=1)


def test_other_code_under_the_same_version_number_does_not_trust_it(lost, tmp_path):
    forget_the_faults(lost)
    package = shutil.copytree(Path(lume_git.__file__).parent, tmp_path / "other/lume_git")
    command, env = (sys.executable, "-m", "lume_git", "verify"), {"PYTHONPATH": str(package.parent)}
    lost.run(*command, env=env)
    with open(package / "guard/rules.py", "a") as rules:
        rules.write("# A mended rule.\n")
    lost.run(*command, env=env, status=1)


@pytest.mark.parametrize("change", ["policy", "damage", "deletion"])
def test_it_lapses(lost, change):
    forget_the_faults(lost)
    if change == "policy":
        lost.set_policy(strict=True)
    elif change == "damage":
        lost.put(RECORD, "[1, 2")
    else:
        (lost / RECORD).unlink()
    lost.lume("verify", status=1)


def test_a_bare_repo_and_a_clone_with_no_set_up_keep_nothing(lost, tmp_path):
    for options in ((), ("--bare",)):
        path = tmp_path / f"copy{len(options)}"
        lost.git("clone", "-q", *options, lost.path, path)
        lost.lume("-C", path, "verify", status=1)
        assert not list(path.rglob("checked-*"))
