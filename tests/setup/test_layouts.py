"""The layouts that people have: each is guarded, searched and booted where it stands."""

import shlex

import pytest
from scratch import Scratch

from lume_git.repo.detect import detect_layout

DAY = "## Morning\n\n- Watered the beans.\n- Calibrated the zeppelin sensor.\n"
NOTE = "# Releases\n\nWarm the zeppelin cache first.\n"
INDEX = "- [Releases](feedback_releases.md)\n"
SHAPES = {
    "calendar": {"memory/2026/04/2026-04-10.md": DAY},
    "month folders": {"memory/2026-04/2026-04-10.md": DAY},
    "logseq": {"journals/2026_04_10.md": DAY, "pages/beans.md": "- Beans climb.\n"},
    "nested": {"workspace/memory/2026-04-10.md": DAY, "workspace/IDENTITY.md": "Name: Quill\n"},
    "auto-memory": {"feedback_releases.md": NOTE, "MEMORY.md": INDEX},
    "memory bank": {"memory-bank/activeContext.md": NOTE, "app.py": "pass\n"},
    "obsidian": {
        "Daily Notes/2026-04-10.md": DAY,
        "Ideas/Kites.md": "Fly.\n",
        ".obsidian/app.json": "{}",
    },
    "letta": {
        "system/human.md": NOTE,
        "reference/hives.md": "Three.\n",
        ".letta/config.json": "{}",
    },
    "hermes": {
        "memories/USER.md": NOTE,
        "memories/MEMORY.md": "Tea.\n§\nBees.\n",
        "config.yaml": "",
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_it_is_guarded_searched_and_booted_in_place(plain, shape):
    path = next(iter(SHAPES[shape]))
    plain.commit(SHAPES[shape])
    plain.lume("init", "--timezone", "UTC")
    assert plain.git("diff", "--name-only", "HEAD^").out == ".lume.toml\n"
    assert "zeppelin" in plain.lume("search", "zeppelin").out
    boot = plain.lume("boot").out
    assert "zeppelin" in boot or "feedback_releases.md" in boot
    assert ("Quill" in boot) == (shape == "nested")
    assert "unread" not in [one["check"] for one in plain.lume("doctor", "--json").json["problems"]]
    plain.write("New")
    plain.lume("sync")
    assert "New" in plain.lume("boot").out
    is_day = SHAPES[shape][path] == DAY
    refused = int(is_day or shape == "hermes")
    assert path in plain.commit({path: "## Evening\n" if is_day else ""}, status=refused).err


def test_unread_markdown_is_named_only_where_there_is_no_code(plain):
    plain.commit({"Recipes/soup.md": NOTE, "TODO.md": NOTE, "README.md": "Mine.\n"})
    said = plain.lume("init").out
    assert "Recipes/, TODO.md are not read" in said and "into memory/topics/" in said
    plain.commit({"app.py": "pass\n"})
    assert "Recipes" not in plain.lume("doctor").out


def test_a_vault_is_no_memory_beside_code_or_beside_a_workspace():
    vault = [".obsidian/app.json", "docs/a.md", "README.md"]
    assert detect_layout([*vault, "app.py"]) is None
    assert detect_layout([*vault, "memory/2026-04-10.md"]) == ("workspace", "memory")


def test_every_memory_of_a_repo_is_audited_named_and_restored(plain):
    ada = {f"agents/ada/memory/2026-04-0{day}.md": DAY for day in (7, 8, 9)}
    bo, cy = "agents/bo/memory/2026-04-10.md", "agents/cy/memory/2026-04-10.md"
    plain.commit({**ada, bo: DAY, "agents/bo/MEMORY.md": NOTE, cy: DAY})
    plain.commit({bo: "## Evening\n\n- Booked the ferry.\n", "agents/bo/MEMORY.md": None, cy: None})
    lost = plain.head()
    for command in ("init", "doctor"):
        assert "agents/bo/memory/" in plain.lume(command).out
    findings = plain.lume("verify", "--json").json["findings"]
    assert {one["path"] for one in findings} == {bo, cy, "agents/bo/MEMORY.md"}
    plain.lume("restore", "--history", lost)
    assert "zeppelin" in plain.committed(bo) and "ferry" in plain.committed(bo)
    assert {one["state"] for one in plain.lume("verify", "--json").json["findings"]} == {"restored"}


@pytest.mark.parametrize("command", ["verify", "init", "doctor"])
def test_what_looks_like_memory_and_is_left_out_is_named(repo, command):
    diary = {f"diary/2026-04-0{day}.md": DAY for day in (7, 8)}
    (repo / "memory").mkdir(exist_ok=True)
    (repo / "memory/shelf").symlink_to("../handbook")
    repo.git("add", "memory/shelf")
    repo.commit({**diary, "handbook/house.md": NOTE, "MEMORY.md": "[House](handbook/house.md)\n"})
    said = repo.lume(command).out
    assert "1 note of memory/" in said
    assert all(name in said for name in ("diary/", "memory/shelf", "handbook/house.md"))


def test_a_folder_that_was_left_out_can_be_audited(repo):
    repo.commit({f"diary/2026-04-0{day}.md": DAY for day in (7, 8)})
    repo.commit({"diary/2026-04-07.md": "## Evening\n"})
    assert "diary/2026-04-07.md" in repo.lume("verify", "--root", "diary").out


def test_a_repo_with_no_memory_gets_no_comfort(plain):
    plain.commit({"app.py": "pass\n"})
    said = plain.lume("verify").out
    assert "Found no memory" in said and "Nothing was lost" not in said


def test_dated_notes_and_a_macs_side_files_are_no_problem(repo):
    repo.write("First")
    repo.commit({"memory/tasks/audit-2026-04-10.md": NOTE})
    repo.put("memory/daily-journals/shards/2026-04-11/._a.md", b"\0\5\26\7\377")
    assert repo.lume("doctor", "--json").json["problems"] == []


def test_the_advice_of_verify_works_for_a_folder_that_was_named(plain):
    plain.commit({"Daily Notes/2026-04-07.md": DAY})
    plain.commit({"Daily Notes/2026-04-07.md": "## Evening\n"})
    advice = plain.lume("verify", "--root", "Daily Notes").out.split("`")[1]
    plain.lume(*shlex.split(advice)[2:])
    assert "zeppelin" in plain.committed("Daily Notes/2026-04-07.md")


@pytest.mark.parametrize("command", ["verify", "init", "doctor"])
def test_memory_that_git_does_not_hold_is_named(workspace, command):
    workspace.commit({".gitignore": "/MEMORY.md\n", "MEMORY.md": NOTE})
    Scratch.create(workspace / "memory/shared").commit({"tea.md": NOTE})
    workspace.commit({".claude/agent-memory/rev/MEMORY.md": INDEX})
    workspace.commit({".claude/agent-memory/rev/feedback_releases.md": NOTE})
    left_out = workspace.lume(command, "--json").json["left_out"]
    expected = {"MEMORY.md", "memory/shared/", ".claude/agent-memory/rev/"}
    assert {one["path"] for one in left_out} == expected


def test_verify_names_a_memory_that_was_never_committed(plain):
    plain.put("memory/2026-04-10.md", DAY)
    assert "memory/2026-04-10.md is in no commit yet" in plain.lume("verify").out


def test_init_refuses_a_memory_that_is_another_repo(plain):
    Scratch.create(plain / "memory").commit({"2026-04-10.md": DAY})
    assert "a git repo of its own" in plain.lume("init", status=2).err
    assert not (plain / ".lume.toml").exists()


def test_verify_shows_uncommitted_loss_in_another_memory(plain):
    ada, bo = "agents/ada/memory/2026-04-10.md", "agents/bo/memory/2026-04-10.md"
    plain.commit({ada: DAY, bo: DAY})
    plain.lume("init", "--root", "agents/ada/memory")
    plain.put(bo, "## Evening\n")
    assert [one["path"] for one in plain.lume("verify", "--json").json["uncommitted"]] == [bo]


def test_a_workspace_with_no_day_yet_is_adopted_as_one(plain):
    plain.commit({"SOUL.md": "Be a lighthouse.\n", "AGENTS.md": "# Rules\n", "MEMORY.md": NOTE})
    assert "connect openclaw" in plain.lume("init").out
    plain.commit({"memory/2026-04-11.md": DAY, "MEMORY.md": NOTE + "Tea is at four.\n"})
    assert "append-only" in plain.commit({"memory/2026-04-11.md": "## Evening\n"}, status=1).err


def test_a_folder_of_notes_that_was_named_is_adopted_as_notes(plain):
    plain.commit({"knowledge/releases.md": NOTE})
    assert plain.lume("init", "--root", "knowledge", "--json").json["layout"] == "notes"
    assert "zeppelin" in plain.lume("boot").out


def test_verify_advises_no_restore_that_would_bring_nothing(plain):
    plain.commit({"memory/2026-04-10.md": DAY.replace("Morning", "A wet morning outside")})
    plain.commit({"memory/2026-04-10.md": DAY.replace("Morning", "A dry morning outside")})
    said = plain.lume("verify").out
    assert "append-only" in said and "--all" not in said
    assert "Restored 0" in plain.lume("restore", "--history", "--all").out


@pytest.mark.parametrize(
    ("layout", "files"),
    [
        ("obsidian", [".obsidian/app.json", "Ideas/kiln.md", "photo.png"]),
        ("letta", ["system/persona.md", "reference/kiln.md", "skills/fire/run.py"]),
    ],
)
def test_a_tools_memory_with_pictures_or_scripts_is_no_code_repo(plain, layout, files):
    plain.commit({".gitignore": ".obsidian/\n", **dict.fromkeys(files, "The kiln is hot.\n")})
    assert plain.lume("init", "--json").json["layout"] == layout
    assert plain.found("kiln")
    assert plain.lume("status", "--json").json["memory"] is None


def test_notes_beside_an_own_branch_are_named_unless_the_repo_has_code(plain):
    plain.commit({"notes/kiln.md": "Hot.\n", "README.md": "Mine.\n", "scan.pdf": "%PDF"})
    named = "notes/ is not read (1 note); to include them, move them into .lume/memory/topics/"
    assert named in plain.lume("init").out
    assert "notes/ is not read" in plain.lume("doctor").out
    plain.commit({"kiln.py": "heat = 1\n"})
    assert "not read" not in plain.lume("doctor").out


def test_one_script_hides_neither_days_nor_notes_beside_an_own_branch(plain):
    days = {f"Daily/2026-04-0{day}.md": "Rain.\n" for day in (1, 2)}
    notes = {f"notes/{number}.md": "Hot.\n" for number in range(5)}
    plain.commit({**days, **notes, "tools/export.py": "print()\n"})
    for command in ("init", "doctor"):
        said = plain.lume(command).out
        assert "Daily/ is not read" in said and "notes/ is not read (5 notes)" in said


def test_a_small_tools_documents_are_not_taken_for_notes(plain):
    documents = {f"docs/memory/{number}.md": "How it works.\n" for number in range(9)}
    plain.commit({**documents, "CONTRIBUTING.md": "Be kind.\n", "main.go": "package main\n"})
    assert "not read" not in plain.lume("init").out + plain.lume("doctor").out


def test_verify_knows_a_vault_whose_mark_git_ignores(plain):
    plain.put(".obsidian/app.json", "{}")
    plain.commit({".gitignore": ".obsidian\n", "Daily/2026-04-10.md": "The kiln is hot.\n"})
    plain.commit({"Daily/2026-04-10.md": "Lunch.\n"})
    assert "Daily/2026-04-10.md" in plain.lume("verify", "--all", status=1).said


VAULT_DAY = "vault/Daily/2026-04-10.md"


def commit_a_vault(repo, more):
    repo.commit({"vault/.obsidian/app.json": "{}", VAULT_DAY: "The kiln is hot.\n", **more})


@pytest.mark.parametrize(
    "more", [{}, {".gitignore": ".obsidian\n", "vault/photo.png": "PNG", "logo.png": "PNG"}]
)
def test_a_vault_in_a_folder_is_guarded_in_place(plain, more):
    commit_a_vault(plain, {"README.md": "Mine.\n", **more})
    assert plain.lume("init", "--json").json["layout"] == "obsidian"
    assert plain.found("kiln")
    assert "append-only" in plain.commit({VAULT_DAY: "Lunch.\n"}, status=1).said


@pytest.mark.parametrize("code", ["app.py", "main.tf", "deploy.sh"])
def test_a_vault_of_documents_beside_code_is_no_memory(plain, code):
    commit_a_vault(plain, {code: "x = 1\n"})
    assert plain.lume("init", "--json").json["branch"] == "lume/memory"


def test_a_clone_joins_an_own_branch_although_the_tree_has_come_to_hold_a_vault(plain, tmp_path):
    plain.commit({"README.md": "Mine.\n"})
    plain.lume("init", "--branch")
    commit_a_vault(plain, {})
    clone = plain.clone(tmp_path / "clone")
    assert clone.lume("init", "--json").json["branch"] == "lume/memory"


def test_verify_reads_a_named_folder_by_its_own_layout(plain):
    commit_a_vault(plain, {"app.py": "x = 1\n"})
    plain.commit({VAULT_DAY: "Lunch.\n"})
    assert "append-only" in plain.lume("verify", "--root", "vault", "--all", status=1).said
    plain.lume("restore", "--root", "vault", "--history", "--all")
    assert "kiln" in plain.read(VAULT_DAY)


def test_a_branch_that_is_asked_for_wins_over_a_vault_in_a_folder(plain):
    commit_a_vault(plain, {})
    assert plain.lume("init", "--branch", "--json").json["branch"] == "lume/memory"


def test_notes_that_were_moved_as_advised_are_named_no_more(plain):
    commit_a_vault(plain, {"other/glaze.md": "Celadon.\n"})
    assert (
        "other/ is not read (1 note); to include them, move them into vault/topics/"
        in plain.lume("init").out
    )
    (plain / "other").rename(plain / "vault/topics")
    plain.lume("sync")
    assert plain.found("Celadon") and "not read" not in plain.lume("doctor").out
