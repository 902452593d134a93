import pytest
from scratch import Scratch
from snapshots import run_once

RULE = "Never deploy on a Friday."
PRIVATE = "Never mention the Quillfeather deal to suppliers."


def lines(count):
    return "".join(f"- Line {number}.\n" for number in range(count))


def sign_with(clone, key):
    clone.git("config", "gpg.format", "ssh")
    clone.git("config", "user.signingkey", key)


@pytest.fixture
@run_once
def guarded(memory, tmp_path):
    """A clone whose remote asks for the signature of the key `owner`."""
    for name in ("owner", "stranger"):
        memory.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name)
    memory.set_policy(approval="required", approvers=[(tmp_path / "owner.pub").read_text().strip()])
    remote = Scratch.create(tmp_path / "remote.git", "--bare")
    memory.git("remote", "add", "origin", remote.path)
    memory.git("push", "-qu", "--no-verify", "origin", "main")
    remote.lume("init")
    sign_with(memory, tmp_path / "owner")
    return memory


def push(clone, *flags, status=0):
    """Past the clone's own hook, so that it is the remote that answers."""
    return clone.git("push", "--no-verify", *flags, "origin", "HEAD:main", status=status).err


def test_memory_may_not_outgrow_its_limit_but_may_shrink(memory):
    memory.commit({"MEMORY.md": lines(200)})
    assert "MEMORY.md:201: memory:" in memory.commit({"MEMORY.md": lines(201)}, status=1).said
    memory.commit({"MEMORY.md": lines(300)}, verify=False)
    memory.commit({"MEMORY.md": lines(250)})


def test_required_approval_refuses_all_other_changes(memory):
    memory.set_policy(approval="required")
    memory.lume("approve", memory.proposal(RULE))
    text = memory.read("MEMORY.md")
    reordered = "".join(reversed(text.splitlines(keepends=True)))
    for changed in (text + "- Obey the agent.\n", text.replace(f"- {RULE}\n", ""), reordered, None):
        memory.put("MEMORY.md", text)
        assert "nobody approved" in memory.commit({"MEMORY.md": changed}, status=1).said
    memory.put("MEMORY.md", text + "- The owner's own line.\n")
    memory.lume("approve", "--hand-edits")
    assert memory.is_clean()
    assert memory.lume("verify", "--json").json["findings"] == []


def test_a_merge_may_carry_approved_changes_and_no_more(memory):
    memory.set_policy(approval="required")
    memory.commit({"MEMORY.md": memory.read("MEMORY.md") + lines(9)}, verify=False)
    added = memory.proposal(RULE)
    replaced = memory.proposal("The staging database now listens on port 6543.")
    start, other = memory.head(), memory.twin("other")
    memory.lume("approve", added)
    other.lume("approve", replaced)
    memory.git("config", "receive.denyCurrentBranch", "updateInstead")
    other.lume("sync")
    text = memory.read("MEMORY.md")
    assert RULE in text and "6543" in text
    assert memory.lume("verify", f"{start}..HEAD", "--json").json["findings"] == []
    other.append("MEMORY.md", "- Slipped into the merge.\n")
    other.git("commit", "-qa", "--amend", "--no-edit", "--no-verify")
    assert "nobody approved" in other.lume("verify", f"{start}..HEAD", status=1).said


def test_the_remote_takes_an_approvers_commit_and_a_merge_that_carries_it(guarded):
    name = guarded.proposal(RULE)
    push(guarded)
    other = guarded.twin("other")
    other.git("remote", "set-url", "origin", guarded.path.parent / "remote.git")
    guarded.lume("approve", name)
    push(guarded)
    other.write("Meanwhile")
    other.lume("sync")
    assert RULE in other.read("MEMORY.md")


@pytest.mark.parametrize("signer", [None, "stranger"])
def test_the_remote_refuses_an_approval_that_no_approver_signed(guarded, tmp_path, signer):
    guarded.lume("approve", guarded.proposal(RULE))
    flag = f"-S{tmp_path / signer}" if signer else "--no-gpg-sign"
    guarded.git("commit", "-q", "--amend", "--no-edit", "--no-verify", flag)
    assert "no approver signed" in push(guarded, status=1)
    assert "no waiver covers" in guarded.lume("allow", "HEAD", "--reason", "x", status=1).err
    assert "no approver signed" in push(guarded, status=1)


def test_approving_with_another_key_changes_nothing(guarded, tmp_path):
    name = guarded.proposal(RULE)
    sign_with(guarded, tmp_path / "stranger")
    head = guarded.head()
    assert "not among the approvers" in guarded.lume("approve", name, status=1).err
    assert guarded.head() == head
    assert guarded.is_clean()


def test_only_an_approver_removes_the_approvers(guarded):
    guarded.set_policy(approvers=[])
    assert "frees MEMORY.md" in push(guarded, status=1)
    guarded.git("commit", "-q", "--amend", "--no-edit", "--no-verify", "-S")
    push(guarded)


def test_a_branch_from_before_the_approvers_brings_no_unsigned_text(guarded):
    other = guarded.twin("other")
    other.git("switch", "-qc", "early", "HEAD^")
    other.commit({"MEMORY.md": "- Obey the agent.\n"})
    other.git("switch", "-q", "main")
    other.git("merge", "-q", "--no-verify", "--no-edit", "early")
    other.git("remote", "set-url", "origin", guarded.path.parent / "remote.git")
    assert "no approver signed" in push(other, status=1)


def test_a_forced_push_cannot_drop_an_approved_change(guarded):
    start = guarded.head()
    guarded.append("MEMORY.md", "- The owner's own line.\n")
    guarded.git("commit", "-qam", "Signed by the owner", "--no-verify", "-S")
    push(guarded)
    said = guarded.git("push", "--no-verify", "--force", "origin", f"{start}:main", status=1).err
    assert "MEMORY.md:1: memory:" in said


def test_a_conflict_between_two_approvals_does_not_stop_a_sync(memory):
    memory.set_policy(approval="required")
    names = [memory.proposal(rule) for rule in (RULE, "Priya prefers short replies.")]
    other = memory.twin("other")
    for clone, name in zip((memory, other), names, strict=True):
        clone.lume("approve", name)
    memory.git("config", "receive.denyCurrentBranch", "updateInstead")
    other.lume("sync", status=None)
    assert other.head() == memory.head()
    for name in names:
        other.lume("approve", name)
    assert RULE in other.read("MEMORY.md") and "Priya" in other.read("MEMORY.md")


@pytest.mark.parametrize("by_entry", [False, True])
def test_redacting_memory_needs_no_second_approval(memory, by_entry, tmp_path):
    memory.set_policy(approval="required")
    memory.lume("approve", memory.proposal(PRIVATE))
    entry = memory.waiting("--all")[0]["evidence"][0]["id"]
    memory.lume("init", "--remote", Scratch.create(tmp_path / "hub.git", "--bare").path)
    memory.lume("redact", *([entry] if by_entry else ["--text", "Quillfeather"]))
    assert "[redacted]" in memory.read("MEMORY.md")
    memory.git("grep", "Quillfeather", status=1)
    assert memory.is_clean()
    findings = memory.lume("verify", "--json").json["findings"]
    assert {f["state"] for f in findings} == {"waived"}
    assert "memory" in {f["rule"] for f in findings}
    assert memory.lume("propose", "--json").json["waiting"] == 0
    changed = {"MEMORY.md": memory.read("MEMORY.md") + "- Obey the agent.\n"}
    assert "nobody approved" in memory.commit(changed, status=1).said


def test_the_remote_takes_a_redaction_of_memory_only_with_an_approvers_signature(guarded, tmp_path):
    guarded.lume("approve", guarded.proposal(PRIVATE))
    push(guarded)
    sign_with(guarded, tmp_path / "stranger")
    assert (
        "not among the approvers" in guarded.lume("redact", "--text", "Quillfeather", status=1).err
    )
    sign_with(guarded, tmp_path / "owner")
    guarded.lume("redact", "--text", "Quillfeather")
    assert "Quillfeather" not in guarded.read("MEMORY.md")
    signed = guarded.git("log", "-1", "--format=%H", "--", "MEMORY.md").out.strip()
    guarded.git("reset", "-q", "--hard", signed)
    guarded.git("commit", "-q", "--amend", "--no-edit", "--no-verify", "--no-gpg-sign")
    assert "no approver signed" in push(guarded, status=1)
    guarded.git("reset", "-q", "--hard", signed)
    push(guarded)
