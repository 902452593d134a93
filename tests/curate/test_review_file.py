import json

import pytest
from scratch import Scratch, converge, join
from snapshots import run_once

pytestmark = pytest.mark.long
REVIEW = "memory/REVIEW.md"
LOG = "memory/proposals.jsonl"
RULES = ("Never deploy on a Friday.", "Always sign tags.", "Priya prefers short replies.")
OLD_PORT = "- The staging database listens on port 5432."
PORT = "The staging database now listens on port 6543."
AGENT = {"CLAUDECODE": "1"}
OWNER = "Noor <noor@example.com>"


class Forge(Scratch):
    """A clone with no hooks, as a forge's editor is."""

    def tick(self, *boxes, edit=lambda text: text, options=(), push=True):
        self.git("pull", "-q", "--no-rebase")
        self.put(REVIEW, edit(ticked(self.read(REVIEW), *boxes)))
        self.git("commit", "-qam", "Update REVIEW.md", f"--author={OWNER}", *options)
        if push:
            self.git("push", "-q")


def ticked(text, *boxes):
    for box in boxes:
        assert f"- [ ] {box}\n" in text
        text = text.replace(f"- [ ] {box}", f"- [x] {box}")
    return text


def records(clone, op):
    return [r for r in map(json.loads, clone.read(LOG).splitlines()) if r["op"] == op]


@pytest.fixture
@run_once
def team(memory, tmp_path):
    """Two clones, the forge, and the ids of three waiting proposals."""
    names = [memory.proposal(rule) for rule in RULES]
    _, second = join(memory, tmp_path)
    forge = Forge(Scratch(tmp_path / "server.git").clone(tmp_path / "forge").path)
    return memory, type(memory)(second.path), forge, names


def test_the_file_is_there_while_proposals_wait_and_is_no_memory(memory):
    first, second = memory.proposal(RULES[0]), memory.proposal(PORT, replaces=OLD_PORT)
    text = memory.read(REVIEW)
    assert f"+- {RULES[0]}" in text and "-- The staging database listens on port 5432." in text
    assert f"> “{PORT}” (2026-04-11" in text
    assert f"- [ ] approve {first}\n- [ ] reject {first}\n" in text
    assert "REVIEW" not in memory.lume("search", "deploy Friday tick boxes", "--json").out
    memory.lume("approve", first, "p-0000000000", status=1)
    assert len(memory.waiting()) == 2
    done = memory.lume("approve", first, second, "--json").json
    assert [decision["id"] for decision in done["decisions"]] == [first, second]
    assert not (memory / REVIEW).exists() and memory.is_clean()


def test_a_stale_one_of_several_ids_holds_up_no_other(memory):
    stale = memory.proposal(PORT, replaces=OLD_PORT)
    rest = [memory.proposal(rule) for rule in RULES]
    memory.commit({"MEMORY.md": "- Staging is gone.\n"})
    assert "stale" in memory.lume("approve", stale, rest[0], status=1).err
    assert RULES[0] in memory.read("MEMORY.md")
    memory.lume("reject", stale, *rest[1:])
    assert memory.waiting() == []


def test_ticks_from_the_forge_reach_both_clones(team):
    one, two, forge, names = team
    crlf = lambda text: text.replace("[x]", "[X]").replace("\n", "\r\n")  # noqa: E731
    forge.tick(f"approve {names[0]}", f"reject {names[1]}", edit=crlf)
    later = two.proposal("Never phone suppliers after six.")  # So both sides changed the file.
    assert f"approved by {OWNER}" in two.lume("sync", env=AGENT).err
    converge(one, two)
    assert one.read("MEMORY.md").endswith(f"## Standing rules\n\n- {RULES[0]}\n")
    (approval,), (rejection,) = records(one, "approve"), records(one, "reject")
    assert approval["who"] == rejection["who"] == OWNER
    assert approval["tick"] == forge.head()
    assert {p["id"] for p in one.waiting()} == {names[2], later}
    assert one.read(REVIEW).count("- [ ] approve") == 2 and "[x]" not in one.read(REVIEW).lower()


def test_two_clones_that_apply_ticks_at_once_do_not_conflict(team):
    one, two, forge, names = team
    forge.tick(f"approve {names[0]}")
    one.script(".git/hooks/refuse", "exit 1")
    one.git("config", "remote.origin.receivepack", one / ".git/hooks/refuse")
    one.lume("sync", status=None)  # It applies the first tick, and cannot push.
    assert RULES[0] in one.read("MEMORY.md")
    one.git("config", "--unset", "remote.origin.receivepack")
    forge.tick(f"approve {names[1]}", f"approve {names[2]}")
    converge(two, one)
    assert [one.read("MEMORY.md").count(rule) for rule in RULES] == [1, 1, 1]
    assert len({record["key"] for record in records(one, "approve")}) == 3
    assert not (one / REVIEW).exists()


def test_ticks_survive_a_plain_pull_a_new_proposal_and_each_other(team):
    one, two, forge, names = team
    forge.tick(f"approve {names[0]}")
    one.git("pull", "-q", "--no-rebase")
    one.proposal("Never phone suppliers after six.")
    one.commit({REVIEW: ticked(one.read(REVIEW), f"approve {names[1]}")})
    forge.tick(f"reject {names[2]}")
    converge(one, two)
    assert {r["id"]: r["who"] for r in records(two, "approve") + records(two, "reject")} == {
        names[0]: OWNER,
        names[1]: "Test <test@example.com>",
        names[2]: OWNER,
    }


def test_what_cannot_be_applied_is_explained_in_the_file(team):
    one, two, forge, names = team
    stale = one.proposal(PORT, replaces=OLD_PORT)
    one.lume("sync")
    boxes = (f"approve {name}" for name in (*names, stale))
    forge.tick(*boxes, f"reject {names[0]}", edit=lambda t: t.replace("+- Always", "+- Never"))
    one.lume("reject", names[2])
    one.commit({"MEMORY.md": "- Staging is gone.\n"})
    converge(one, two)
    assert two.read("MEMORY.md") == "- Staging is gone.\n"
    whys = ("both boxes", "the change above the box had been edited", "it had been rejected")
    for name, why in zip((*names, stale), (*whys, f"{stale} is stale"), strict=True):
        assert f"{name} was not applied:** {why}" in two.read(REVIEW)
    forge.tick(f"approve {names[0]}")
    one.lume("sync")
    assert RULES[0] in one.read("MEMORY.md") and names[0] not in one.read(REVIEW)


def test_a_phones_tick_counts_and_another_mark_is_explained(team):
    one, two, forge, names = team

    def mark(mark, box):
        forge.tick(edit=lambda text: text.replace(f"[ ] {box}", f"[{mark}] {box}"))

    mark("✔\ufe0f", f"approve {names[0]}")
    mark("-", f"reject {names[0]}")
    for _ in range(2):
        mark("v", f"approve {names[1]}")
        converge(one, two)
        assert f"{names[1]} was not applied:** the mark" in two.read(REVIEW)
        assert "[v]" not in two.read(REVIEW) and names[0] not in two.read(REVIEW)
    assert [record["id"] for record in records(two, "approve")] == [names[0]]


def test_an_agents_tick_is_refused_by_every_road(team):
    one, two, forge, names = team
    clean, before = one.read(REVIEW), one.read("MEMORY.md")
    tick = ticked(clean, f"approve {names[0]}")
    one.lume("connect", "claude-code")
    edit = {"file_path": str(one / REVIEW), "content": tick}
    event = {"session_id": "s", "cwd": str(one.path), "tool_name": "Write", "tool_input": edit}
    said = one.lume("hook", "claude-code", "edit", stdin=json.dumps(event), status=None).said
    assert "where a person decides" in said
    one.put(REVIEW, tick)
    assert "a person's to make" in one.git("commit", "-am", "Tick", env=AGENT, status=1).said
    one.git("add", REVIEW)
    assert "count for nothing" in one.lume("sync", "--all").err
    assert one.read(REVIEW) == clean and one.is_clean()
    one.commit({REVIEW: tick}, verify=False)
    assert "an agent seems" in one.lume("sync", env=AGENT).err
    trailer = ("--trailer", "Co-Authored-By: Claude <noreply@anthropic.com>")
    forge.tick(f"approve {names[1]}", options=trailer)
    converge(one, two)
    assert two.read("MEMORY.md") == before and two.read(REVIEW).count("an agent seems") == 2


def test_with_approvers_a_clone_with_no_key_applies_only_a_signed_tick(team, tmp_path):
    one, two, forge, names = team
    one.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "owner")
    one.set_policy(approvers=[(tmp_path / "owner.pub").read_text().strip()])
    one.lume("sync")
    forge.tick(f"approve {names[0]}")
    forge.git("config", "gpg.format", "ssh")
    forge.git("config", "user.signingkey", tmp_path / "owner")
    forge.tick(f"approve {names[1]}", options=["-S"])
    converge(two, one)
    assert RULES[0] not in one.read("MEMORY.md") and RULES[1] in one.read("MEMORY.md")
    assert f"{names[0]} was not applied:** no approver signed" in one.read(REVIEW)
    # The signed commit carries the first tick too, but did not make it.
    record = records(one, "approve")[0] | {"id": names[0], "key": "0" * 12}
    one.append(LOG, json.dumps(record) + "\n")
    one.commit({"MEMORY.md": one.read("MEMORY.md") + f"- {RULES[0]}\n"}, verify=False)
    assert "no approver signed" in one.git("push", "--no-verify", status=1).err


@pytest.mark.parametrize("is_committed", [True, False])
def test_the_users_own_file_is_left_alone_and_searched(memory, is_committed):
    own = "# Reviews\n\nCheck the flamingo first.\n"
    memory.commit({REVIEW: own}) if is_committed else memory.put(REVIEW, own)
    name = memory.proposal(RULES[0])
    memory.lume("sync")
    memory.lume("approve", name)
    assert memory.read(REVIEW) == own
    assert "REVIEW.md" in memory.lume("search", "flamingo").out


def test_a_shallow_clone_leaves_a_tick_to_one_that_knows_its_maker(team, tmp_path):
    one, _, forge, names = team
    forge.tick(f"approve {names[0]}")
    one.git("clone", "-q", "--depth=1", f"file://{tmp_path}/server.git", tmp_path / "shallow")
    assert "too shallow" in Scratch(tmp_path / "shallow").lume("sync", status=1).err
    one.lume("sync")
    assert RULES[0] in one.read("MEMORY.md")


def test_ticks_on_a_memorys_own_branch(tmp_path):
    forge, code = (
        Scratch.create(tmp_path / "forge.git", "--bare"),
        Scratch.create(tmp_path / "code"),
    )
    code.commit({"REVIEW.md": "How we review code.\n"})
    code.git("remote", "add", "origin", forge.path)
    code.git("push", "-qu", "origin", "main")
    code.lume("init", "--branch")
    (proposal,) = code.lume("propose", RULES[0], "--project", "", "--json").json["proposals"]
    code.lume("sync")
    head = code.head()
    code.git("clone", "-qb", "lume/memory", forge.path, tmp_path / "editor")
    Forge(tmp_path / "editor").tick(f"approve {proposal['id']}")
    assert f"approved by {OWNER}" in code.lume("sync").err
    assert f"- {RULES[0]}" in forge.git("show", "lume/memory:MEMORY.md").out
    assert code.head() == head and code.is_clean()
