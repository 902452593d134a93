from scratch import set_clock

from lume_git.repo.recall_log import LoggedHit, record

CARD = "memory/projects/atlas.md"
TECHNICAL = "## Build farm\n\n" + "".join(f"- Host {n}: `make -j{n}`\n" for n in range(25))


def card(days):
    body = "".join(f"- Step {n}.\n" for n in range(18))
    log = "".join(f"## 2026-03-{day:02}\n\n{body}\n" for day in range(days, 0, -1))
    return f"# Atlas\n\n## Status\n\nActive.\n\n{log}## Links\n\nNone.\n"


def rituals(memory):
    return memory.lume("propose", "--rituals", "--json").json["proposals"]


def test_the_weeks_rituals_propose_lose_no_line_and_can_be_undone(memory):
    files = {CARD: card(10), "MEMORY.md": f"# Memory\n\n{TECHNICAL}\n## People\n\n- Noor.\n"}
    memory.commit(files)
    memory.write("Work")
    set_clock("2026-04-13T04:00")
    memory.lume("close")
    found = {proposal["kind"]: proposal["id"] for proposal in memory.waiting()}
    assert found.keys() == {"rotate", "move"}
    assert {path: memory.read(path) for path in files} == files
    assert rituals(memory) == []
    for name in found.values():
        memory.lume("approve", name)
    kept, archive = memory.read(CARD), memory.read("memory/projects/archive/atlas.md")
    assert len(kept.splitlines()) <= 150
    assert "## 2026-03-10" in kept and "## 2026-03-01" in archive and "(archive/atlas.md)" in kept
    assert (kept + archive).count("- Step") == 180
    assert memory.read("memory/topics/build-farm.md") == TECHNICAL
    assert "(memory/topics/build-farm.md)" in memory.read("MEMORY.md")
    for name in found.values():
        memory.lume("approve", "--undo", name)
    assert {path: memory.read(path) for path in files} == files


def test_steps_can_be_switched_off(memory):
    memory.set_policy(steps={"rotate_cards": False, "propose": False})
    memory.commit({CARD: card(10)})
    memory.write("Rule", "Never deploy on a Friday.")
    set_clock("2026-04-13T04:00")
    memory.lume("close")
    assert memory.waiting() == []


def test_retuning_follows_boot_overflow_and_searches_with_no_hit(memory):
    assert rituals(memory) == []
    memory.set_policy(limits={"boot_tokens": 400})
    memory.commit({"soul.md": "".join(f"## Part {n}\n\n{'word ' * 200}\n\n" for n in range(9))})
    memory.lume("boot")
    for word in ("zebra", "yak", "walrus", "vole", "urchin"):
        memory.lume("search", word, status=None)
    found = rituals(memory)
    assert len(found) == 2
    for proposal in found:
        memory.lume("approve", proposal["id"])
    assert memory.open().config.limits["boot_tokens"] == 1000
    assert "full names" in memory.read("memory/journaling-system/README.md")
    assert "urchin" not in memory.git("log", "-p").out


def test_retuning_follows_summaries_off_length(memory):
    marker = "<!-- lume by=command hash=x -->"
    text = "".join(f"## 2026-04-{d:02}\n{marker}\n\n{'word ' * 700}\n\n" for d in range(6, 11))
    memory.commit({"memory/weekly-journals/2026-04-06.md": text}, verify=False)
    (proposal,) = rituals(memory)
    assert "5 of the last 5 day summaries were too long" in proposal["why"]


def test_decisions_are_listed_when_due_or_touched_and_rejections_retune(memory):
    records = {
        f"memory/decisions/{n}.md": f"# Choice {n}\n\nReview by: 2026-04-01\n" for n in "abcd"
    }
    records["memory/decisions/db.md"] = "# Use SQLite for the queue\n\nDate: 2026-03-01\n"
    records["memory/decisions/later.md"] = "---\nreview: 2027-01-01\n---\n# Rent the van\n"
    memory.commit(records)
    entry = memory.write("Queue", "The SQLite queue locked up under load.")["id"]
    found = {proposal["edits"][0]["path"]: proposal for proposal in rituals(memory)}
    assert found.keys() == records.keys() - {"memory/decisions/later.md"}
    assert found["memory/decisions/db.md"]["evidence"][0]["id"] == entry
    for proposal in found.values():
        memory.lume("reject", proposal["id"])
    (retune,) = rituals(memory)
    memory.lume("approve", retune["id"])
    assert not memory.open().config.steps["review_decisions"]


def test_an_undated_decision_is_touched_by_the_newest_entries_since_its_commit(memory):
    path = "memory/decisions/our queue.md"
    memory.put(path, "# Keep SQLite for the mail queue\n")
    memory.git("add", path)
    memory.git("commit", "-m", "Decide", "--date", "2026-04-05T12:00:00+00:00")
    days = {
        "04": "The SQLite mail queue is slow.",
        "06": "The SQLite mail queue is full.",
        "07": "See our queue.md for why.",
        "08": "The mail is late.",
    }
    for day, text in days.items():
        memory.put(f"memory/daily-journals/2026-04-{day}.md", f"## Notes\n\n{text}\n")
    (proposal,) = rituals(memory)
    assert [item["quote"] for item in proposal["evidence"]] == [days["06"], days["07"]]


def test_the_months_close_proposes_to_clean_the_facts(memory):
    set_clock("2026-04-29T09:00")
    memory.set_policy(rungs=["month"])
    spare = memory.fact("add", "Noor keeps bees")
    memory.fact("add", "Noor keeps bees.", "--priority", "high")
    set_clock("2026-04-30T09:00")
    memory.fact("add", "The API listens on port 443.")
    memory.write("Work")
    set_clock("2026-05-01T09:00")
    memory.lume("close")
    found = memory.waiting()
    assert {name for proposal in found for name in proposal["retracts"]} == {spare}
    assert len(memory.facts()) == 3
    for proposal in found:
        memory.lume("approve", proposal["id"])
    assert [f["text"] for f in memory.facts()] == [
        "Noor keeps bees.",
        "The API listens on port 443.",
    ]


def test_a_dream_holds_only_what_passes_every_threshold(memory):
    assert "log is empty" in memory.lume("dream").out
    names = ("fresh", "older", "weak", "parroted", "ancient")
    ids = {name: memory.fact("add", f"A {name} fact.") for name in names}
    repo = memory.open()
    for name, day, relevance, queries in (
        ("ancient", "04-12", 1, "abc"),
        ("older", "05-06", 1, "abc"),
        ("fresh", "05-20", 0.8, "abc"),
        ("weak", "05-20", 0.79, "abc"),
        ("parroted", "05-20", 1, ["a b", "B a?", "c"]),
    ):
        set_clock(f"2026-{day}T09:00")
        for query in queries:
            record(repo, query, [LoggedHit(ids[name], relevance)])
    done = memory.lume("dream", "--json").json
    assert [(t["id"], t["weight"]) for t in done["themes"]] == [
        (ids["fresh"], 2.4),
        (ids["older"], 1.5),
    ]
    assert memory.git("show", "--name-only", "--format=").out.split() == [done["path"]]
    assert "A fresh fact." in memory.read(done["path"])
    assert memory.read(done["path"]).count("by 3 queries.") == 2
    head = memory.head()
    set_clock("2026-05-21T09:00")
    memory.lume("dream")
    assert memory.head() == head


def test_standing_rules_never_move_to_a_topic(memory):
    rules = "".join(f"- Run `check{number}` first.\n" for number in range(25))
    memory.commit({"MEMORY.md": f"## Standing rules\n\n{rules}"})
    assert rituals(memory) == []
