"""The rule `notes`: a wipe is named, can be undone, and is told from an edit."""

import pytest
from scratch import TOKEN, Scratch, converge, set_clock
from snapshots import run_once

THINGS = [
    "gate",
    "pump",
    "ladder",
    "boiler",
    "ferry",
    "orchard",
    "cellar",
    "bicycle",
    "kiln",
    "compost",
    "hive",
    "sluice",
]
FACTS = "# Memory\n\n" + "".join(
    f"- The {thing} is looked after by {thing[::-1]}.\n" for thing in THINGS
)
SINCE = "- A dentist's appointment was made afterwards.\n"


def wipes(repo):
    findings = repo.lume("verify", "--json").json["findings"]
    return [(one["path"], one["state"]) for one in findings if one["code"] == "wiped"]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("path", "left"),
    [
        *(("memory/people/ann.md", left) for left in (None, "", "# Memory\n", SINCE)),
        ("MEMORY.md", SINCE),
        ("IDENTITY.md", SINCE),
    ],
)
def test_a_wipe_warns_and_is_restored_with_what_came_since(either, path, left):
    either.commit({path: FACTS})
    assert f"{path}:1: notes: warning" in either.commit({path: left}).err
    wipe = either.head()
    assert "of 1 note in 1 commit" in either.lume("verify").out
    assert wipe[:12] in either.lume("restore", "--history").out
    assert wipes(either) == [(path, "open")]
    either.commit({path: "# Memory\n\n" + SINCE})
    either.lume("restore", "--history", wipe)
    assert sorted(either.committed(path).splitlines()) == sorted((FACTS + SINCE).splitlines())
    assert wipes(either) == [(path, "restored")]


def test_verify_and_restore_need_no_set_up(plain):
    plain.commit({"memory/2026-04-10.md": "## Morning\n\nBeans.\n", "MEMORY.md": FACTS})
    plain.commit({"MEMORY.md": None})
    assert "Lost: 13 lines of 1 note" in plain.lume("verify").out
    wipe = plain.head()
    plain.lume("restore", "--history", "--all")
    assert plain.head() == wipe
    plain.lume("restore", "--history", wipe)
    assert (plain / "MEMORY.md").read_text() == FACTS


@pytest.mark.parametrize(
    "edits",
    [
        {"MEMORY.md": "# Memory\n\nSee the topics.\n", "memory/topics/all.md": FACTS},
        {"MEMORY.md": None, "memory/MEMORY.md": FACTS},
        {"MEMORY.md": FACTS.replace("- The", "1. [x] **the**").replace("\n", "  \r\n")},
        {"MEMORY.md": FACTS.replace("looked after", "cared for", 3)},
        {"MEMORY.md": " ".join(FACTS.split()).replace("- ", "")},
        {"MEMORY.md": FACTS.replace(" by ", "\n  by ")},
        {"memory/NOW.md": "", "memory/projects/shop/NOW.md": None},
    ],
)
def test_moving_reformatting_and_small_edits_are_no_wipes(repo, edits):
    now = "\n".join(f"- Next: {thing}" for thing in THINGS)
    repo.commit({"MEMORY.md": FACTS, "memory/NOW.md": now, "memory/projects/shop/NOW.md": now})
    repo.commit(edits)
    assert wipes(repo) == []


def test_lines_that_stand_in_another_file_are_not_counted(repo):
    repo.commit({"MEMORY.md": FACTS})
    repo.commit({"memory/topics/care.md": FACTS.replace("- ", "> ").replace("kiln", "oven")})
    said = repo.commit({"MEMORY.md": "# Memory\n\nSee the topics.\n"}).err
    assert "1 of its 13 lines is nowhere else" in said


@pytest.mark.parametrize(
    ("line", "at"),
    [
        ("- Ask Ann before {} goes live.\n", "live"),
        ("- The {} dates from 2024. It is fine.\n", "2024"),
        ("{}的部署先问安。\n", "问安"),
    ],
)
def test_wrapping_loses_nothing_although_the_pieces_repeat(repo, line, at):
    old = "".join(line.format(thing) for thing in THINGS) + f"\n- {at}\n"
    repo.commit({"MEMORY.md": old})
    repo.commit({"MEMORY.md": old.replace(at, f"\n  {at}")})
    repo.commit({"MEMORY.md": old})
    assert wipes(repo) == []


def test_a_cut_heading_or_phrase_counts_although_another_line_has_its_words(repo):
    kept = "# Memory\n\n- Ask Ann before you deploy.\n- Do not use tabs in YAML.\n"
    old = f"{kept}\n## Deploy\n\n- Use tabs\n\n## Ann\n\n- Likes tea\n"
    repo.commit({"MEMORY.md": old})
    assert "4 of its 7 lines are" in repo.commit({"MEMORY.md": kept}).err
    repo.lume("restore", "--history", repo.head())
    assert repo.read("MEMORY.md") == old


def test_a_cut_beside_a_rewrap_or_new_words_counts_only_what_went(repo):
    names = "- Ann\n- Ed\n- Al\n- Tim\n- The office is shut.\n"
    repo.commit({"MEMORY.md": f"Bob sits in the\noffice.\n\n{names}"})
    new = "Bob sits in the office.\n\nPlanned calls start on time.\n"
    assert "5 of its 7 lines are" in repo.commit({"MEMORY.md": new}).err


def test_a_line_is_lost_although_an_untouched_one_begins_with_it(repo):
    rules = [f"- Keep rule number {number}\n" for number in range(1, 13)]
    repo.commit({"MEMORY.md": "".join(rules)})
    assert "9 of its 12 lines are" in repo.commit({"MEMORY.md": "".join(rules[9:])}).err
    repo.lume("restore", "--history", repo.head())
    assert repo.read("MEMORY.md") == "".join(rules)
    repo.commit({"MEMORY.md": "".join(rules[1:])})
    assert [state for _, state in wipes(repo)] == ["restored", "open"]


@pytest.mark.parametrize(
    ("new", "count"),
    [
        ("".join(FACTS.splitlines(True)[:-1]), "1 of its 13 lines is"),
        (FACTS.replace("looked after", "no longer looked after", 5), "5 of its 13 lines are"),
        ("".join(FACTS.splitlines(True)[:10]) + SINCE, "4 of its 13 lines are"),
    ],
)
def test_a_cut_is_counted_whatever_its_share(repo, new, count):
    repo.commit({"MEMORY.md": FACTS})
    assert f"warning: it was cut down, and {count}" in repo.commit({"MEMORY.md": new}).err
    repo.lume("restore", "--history", repo.head())
    assert set(repo.read("MEMORY.md").split("\n")) == set((FACTS + new).split("\n"))
    assert wipes(repo) == [("MEMORY.md", "restored")]


@pytest.mark.parametrize(
    ("path", "left"),
    [
        ("MEMORY.md", ""),
        ("MEMORY.md", "# Memory\n"),
        ("SOUL.md", None),
        ("USER.md", "\ufeff \r\n"),
        ("memory/IDENTITY.md", None),
    ],
)
def test_an_emptied_vital_note_is_refused_and_sync_puts_it_back(pair, path, left):
    repo, other = pair
    repo.commit({path: FACTS})
    assert "of its 13 lines are nowhere" in repo.commit({path: left}, status=1).err
    repo.put("memory/topics/new.md", SINCE)
    assert f"restored in {path}" in repo.lume("sync").said
    other.lume("sync")
    assert repo.read(path) == other.read(path) == FACTS and repo.is_clean()
    assert other.read("memory/topics/new.md") == SINCE and wipes(other) == []


def test_so_is_one_that_a_bare_template_replaced(pair):
    repo, other = pair
    repo.commit({"MEMORY.md": FACTS})
    template = {"MEMORY.md": "# Memory\n\n## People\n\n## Rules\n"}
    assert "it was emptied" in repo.commit(template, status=1).err
    repo.lume("sync")
    other.lume("sync")
    assert other.read("MEMORY.md") == FACTS + "## People\n\n## Rules\n"


def test_so_is_one_whose_lines_stand_elsewhere_unless_a_person_allows_it(repo):
    repo.commit({"MEMORY.md": FACTS, "memory/topics/copy.md": FACTS})
    assert "would wake without it" in repo.commit({"MEMORY.md": None}, status=1).err
    repo.lume("allow", "--reason", "the topic is enough")
    repo.lume("sync")
    assert wipes(repo) == [("MEMORY.md", "waived")] and not (repo / "MEMORY.md").exists()


def test_sync_puts_back_a_memory_that_needs_approval(repo):
    repo.commit({"MEMORY.md": FACTS})
    repo.set_policy(approval="required")
    repo.put("MEMORY.md", "# Memory\n")
    repo.lume("sync", env={"LUME_SESSION": "a"})
    assert repo.read("MEMORY.md") == FACTS


def test_an_emptying_that_another_clone_pushed_is_undone(repo, tmp_path):
    repo.commit({"MEMORY.md": FACTS})
    hub = Scratch.create(tmp_path / "hub.git", "--bare")
    repo.lume("init", "--remote", hub.path)
    careless = hub.clone(tmp_path / "careless")
    careless.commit({"MEMORY.md": ""})
    careless.git("push")
    repo.lume("sync")
    assert repo.read("MEMORY.md") == hub.committed("MEMORY.md") == FACTS


def test_a_small_cut_only_warns_under_strict_and_boot_does_not_repeat_it(repo):
    repo.lume("init", "--strict")
    repo.commit({"MEMORY.md": FACTS + SINCE})
    repo.put("MEMORY.md", FACTS)
    assert "1 of its 14 lines" in repo.lume("sync").said
    assert repo.is_clean() and "wiped" not in repo.lume("boot").out


def test_strict_refuses_it_and_restore_or_allow_settles_it(repo):
    repo.lume("init", "--strict")
    repo.commit({"MEMORY.md": FACTS})
    repo.commit({"MEMORY.md": SINCE}, status=1)
    assert "Not committed yet: MEMORY.md" in repo.lume("verify").out
    assert "MEMORY.md" in repo.lume("status").out
    repo.lume("restore")
    repo.git("commit", "-m", "keep both")
    assert repo.committed("MEMORY.md") == FACTS + SINCE
    repo.git("rm", "MEMORY.md")
    repo.lume("allow", "--reason", "a fresh start")
    repo.git("commit", "-m", "start afresh")
    assert wipes(repo) == [("MEMORY.md", "waived")]


def test_no_secret_comes_back_with_a_note(plain):
    plain.commit({"memory/2026-04-10.md": "## Morning\n", "MEMORY.md": f"{FACTS}- Key {TOKEN}\n"})
    plain.commit({"MEMORY.md": ""})
    assert "History holds 1 credential" in plain.lume("verify").out
    assert "holds a credential" in plain.lume("restore", "--history", "HEAD").out
    assert plain.committed("MEMORY.md") == FACTS
    assert wipes(plain) == [("MEMORY.md", "restored")]


def test_only_a_person_restores_a_memory_that_needs_approval(repo):
    repo.commit({"MEMORY.md": FACTS})
    repo.commit({"MEMORY.md": ""}, verify=False)
    wipe = repo.head()
    repo.set_policy(approval="required")
    repo.lume("restore", "--history", wipe, env={"LUME_SESSION": "a"}, status=1)
    repo.lume("restore", "--history", wipe)
    assert repo.committed("MEMORY.md") == FACTS
    repo.lume("verify")


@pytest.fixture
@run_once
def wiped(pair):
    """One clone's sync has committed a wipe, and the other's has pulled it."""
    repo, other = pair
    repo.commit({"MEMORY.md": FACTS})
    converge(repo, other)
    repo.put("MEMORY.md", SINCE)
    repo.lume("sync")
    wipe = repo.head()
    other.lume("sync")
    return repo, other, wipe


@pytest.mark.parametrize("ending", ["restore", "allow", "time"])
def test_a_wipe_that_sync_commits_or_pulls_stays_in_view(wiped, ending):
    repo, other, wipe = wiped
    for clone in (repo, other):
        assert f"MEMORY.md was wiped in commit {wipe[:12]}" in clone.lume("status").out
        assert "MEMORY.md was wiped" in clone.lume("boot").out
    if ending == "restore":
        repo.lume("restore", "--history", wipe)
    elif ending == "allow":
        repo.lume("allow", wipe, "--reason", "meant")
    else:
        set_clock("2026-04-26T15:00:00+00:00")
    for clone in (repo, other):
        clone.lume("sync")
        assert "wiped" not in clone.lume("status").out


def test_a_sync_undoes_an_emptying_that_got_past_the_hooks(pair):
    repo, other = pair
    repo.commit({"MEMORY.md": FACTS})
    converge(repo, other)
    repo.commit({"MEMORY.md": None}, verify=False)
    repo.lume("sync")
    other.lume("sync")
    assert other.committed("MEMORY.md") == FACTS


def test_a_merge_answers_only_for_what_it_drops_itself(repo):
    repo.commit({"memory/topics/a.md": FACTS})
    repo.git("switch", "-c", "side")
    repo.commit({"memory/topics/a.md": None})
    repo.git("switch", "main")
    repo.write("Meanwhile")
    repo.git("merge", "side")
    assert wipes(repo) == [("memory/topics/a.md", "open")]
    repo.git("switch", "side")
    repo.commit({"memory/topics/b.md": SINCE})
    repo.git("switch", "main")
    repo.git("merge", "-s", "ours", "side")
    assert wipes(repo)[1:] == [("memory/topics/b.md", "open")]


def test_a_note_that_left_the_memory_whole_is_not_called_deleted(repo):
    repo.commit({"memory/people/ann.md": FACTS})
    repo.commit({"memory/people/ann.md": None, "handbook/ann.md": FACTS})
    assert "it was moved out of the memory, to handbook/ann.md" in repo.lume("verify").out


def test_a_note_that_is_only_a_title_may_get_another(repo):
    repo.commit({"memory/topics/a.md": "# Ferries\n", "memory/topics/b.md": "Buy oats.\n"})
    repo.commit({"memory/topics/a.md": "# Kilns\n", "memory/topics/b.md": None})
    assert wipes(repo) == [("memory/topics/b.md", "open")]
    assert "its only line is nowhere else" in repo.lume("verify").out


def test_doctor_does_not_advise_committing_a_wipe(workspace):
    workspace.commit({"MEMORY.md": FACTS})
    workspace.put("MEMORY.md", "")
    said = workspace.lume("doctor", status=None).out
    assert "git lume restore" in said and "git lume sync" not in said


def test_restore_says_what_a_named_commit_gave(workspace):
    workspace.commit({"MEMORY.md": FACTS})
    workspace.commit({"MEMORY.md": None}, verify=False)
    wipe = workspace.head()
    assert "Restored 1 note." in workspace.lume("restore", "--history", wipe).out
    assert "Nothing is missing" in workspace.lume("restore", "--history", wipe).out
