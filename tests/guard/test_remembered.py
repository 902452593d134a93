"""What `verify` remembers never changes what it finds."""

import json

import pytest
from scratch import TOKEN

RECORD = ".git/lume/cache/checked-history.json"
CLEAN_TIP = ".git/lume/cache/checked-tip.json"
NOTE = "".join(f"- Supplier {name} ships on day {len(name)}.\n" for name in ("Ash", "Birch", "Yew"))


def verdict(repo, **env):
    return repo.lume("verify", "--json", status=None, env=env).json


def forget_the_faults(repo):
    record = json.loads(repo.read(RECORD))
    repo.put(RECORD, json.dumps({**record, "noted": []}))


@pytest.fixture
def lost(repo):
    repo.commit({repo.write("Kept")["path"]: None}, verify=False)
    repo.lume("verify", status=1)
    return repo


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
    repo.put(CLEAN_TIP, json.dumps({**json.loads(repo.read(CLEAN_TIP)), "tip": repo.head()}))
    repo.lume("verify")
    repo.lume("verify", status=1, env={"CI": "true"})
    repo.lume("verify", "--pushed", "HEAD..HEAD", status=1)
    repo.commit({"memory/door.md": "- The door code is zebra-4471.\n"})
    repo.lume("redact", "--text", "zebra-4471")
    assert "memory/again.md" in repo.lume("verify", status=1).out


@pytest.mark.parametrize("change", ["policy", "version", "damage", "deletion"])
def test_it_lapses(lost, change, monkeypatch):
    forget_the_faults(lost)
    if change == "policy":
        lost.set_policy(strict=True)
    elif change == "version":
        monkeypatch.setattr("lume_git.guard.checked.__version__", "99")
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
