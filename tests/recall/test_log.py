"""git's log and lume's both say what happened."""

from scratch import TOKEN, set_clock


def message(repo, form="%s"):
    return repo.git("log", "-1", f"--format={form}").out.strip()


def test_a_commit_names_its_entry_session_and_project(either):
    either.lume("write", "Moved the export", "-m", "Done.", "--session", "a 1", "--project", "shop")
    assert message(either) == 'lume: write "Moved the export"'
    assert message(either, "%(trailers)") == "Lume-Session: a 1\nLume-Project: shop"
    either.lume("fact", "add", "The gate sticks.", "--project", "shop")
    assert "The gate sticks." in message(either) and "Project: shop" in message(
        either, "%(trailers)"
    )


def test_what_was_written_by_hand_is_named_too(workspace):
    workspace.put("memory/2026-04-11.md", "## Beans\n\nWatered.\n\n## Gate\n\nFixed.\n")
    workspace.put("USER.md", "Sam.\n")
    workspace.lume("sync")
    assert (
        message(workspace, "%B")
        == 'lume: write "Beans" and 2 more\n\n- "Beans"\n- "Gate"\n- USER.md'
    )


def test_a_title_gives_a_forge_no_orders(repo):
    repo.write("Fixes #12 for @ann [skip ci]")
    assert message(repo) == 'lume: write "Fixes (#12) for @ ann (skip ci)"'


def test_rewriting_takes_a_redacted_title_out_of_the_messages(pair):
    repo = pair[0]
    entry = repo.write("The walrus is leaving the firm " + "and so on " * 9, "Told in private.")
    repo.lume("redact", entry["id"], "--reason", "private", "--rewrite")
    assert "walrus" not in repo.git("log", "-p").out


def test_log_lists_and_filters(repo):
    for day, project, session in ((9, "shop", "a"), (10, "blog", "a"), (11, "shop", "b")):
        set_clock(f"2026-04-{day:02}T15:00")
        repo.lume("write", f"Day {day}", "-m", "x", "--project", project, "--session", session)

    def titles(*options):
        return [
            entry["title"][4:] for entry in repo.lume("log", "--json", *options).json["entries"]
        ]

    assert titles() == ["11", "10", "9"] and titles("-n", 1) == ["11"]
    assert titles("--since", "yesterday") == ["11", "10"]
    assert titles("--until", "2026-04-10", "--project", "Shop") == ["9"]
    assert titles("--session", "a") == ["10", "9"]
    newest = repo.lume("show", "today", "--json").json["entries"][0]
    assert repo.lume("log", "--json").json["entries"][0] == newest
    assert repo.lume("log", "-n", 1).out == f"2026-04-11 15:00  {newest['id']}  [shop] Day 11\n"
    assert repo.lume("log", "-n", 10**20).out == repo.lume("log").out
    assert "1 or more" in repo.lume("log", "-n", 0, status=2).err


def test_neither_log_nor_show_prints_a_credential(repo, memory):
    memory.entry("2026-04-11", f"Key {TOKEN}", f"It is {TOKEN}.")
    for command in (["log"], ["log", "--json"], ["show", "today"], ["show", "today", "--json"]):
        assert "[masked GitHub token]" in (said := repo.lume(*command).out) and TOKEN not in said
