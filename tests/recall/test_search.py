import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from scratch import TOKEN, set_clock

from lume_git.health import recall as health
from lume_git.recall.search.database import FILE
from lume_git.recall.search.find import search
from lume_git.recall.search.snippets import LONGEST
from lume_git.repo import recall_log
from lume_git.repo.days import Days

EPOCH = datetime(2000, 1, 1, tzinfo=UTC)


@pytest.fixture
def settled(monkeypatch):
    """Files count as old enough to be known by their signatures, with no need to wait."""
    monkeypatch.setattr("lume_git.repo.files.time", type("T", (), {"time_ns": lambda: 2**62}))


def test_every_layer_is_found_filtered_and_can_be_shown(any_memory):
    memory, repo = any_memory, any_memory.scratch
    memory.entry("2026-03-02", "Spring", "A walrus.", project="Zoo")
    memory.entry("2026-04-09", "Later", "That walrus again.")
    memory.summary("2026-04-09", "Superseded walrus.", hash="old")
    if memory.layout.shape.shared_summaries:
        memory.summary("2026-04-09", "The day of the walrus.")
    memory.fact("f-1", "The walrus eats clams.", at="2026-01-05")
    memory.fact("f-2", "The walrus eats hay.", superseded_by="f-1")
    repo.put("memory/topics/sea.md", "# Sea\n\nSalt.\n\n## Beasts\n\nThe walrus.\n")
    repo.put("memory/projects/zoo.md", "Feed the walrus.\n")
    hits = memory.hits("walrus")
    assert sorted(h["layer"] for h in hits) == [
        "entries",
        "entries",
        "facts",
        "notes",
        "summaries",
        "topics",
    ]
    for hit in hits:
        assert hit["snippet"] in repo.lume("show", hit["id"]).out
    assert [(h["path"], h["line"]) for h in memory.hits("walrus", "--layer", "topics")] == [
        ("memory/topics/sea.md", 5)
    ]
    assert memory.titles("walrus", "--since", "2026-03", "--until", "2026-03") == ["Spring"]
    assert sorted(memory.titles("walrus", "--project", "zoo")) == ["Spring", "zoo"]
    assert len(memory.hits("walrus", "-n", 2)) == 2


def test_changes_by_hand_or_by_pull_are_found_at_once(repo, memory, tmp_path, settled):
    path = memory.entry("2026-04-10", "Zoo", "A walrus.")
    repo.commit(verify=False)
    clone = repo.clone(tmp_path / "clone")
    assert not memory.hits("otter") and not clone.lume("search", "otter", "--json").json["hits"]
    repo.append(path, "And an otter.\n")
    assert memory.titles("otter") == ["Zoo"]
    repo.commit(verify=False)
    clone.git("pull", "-q")
    assert "otter" in clone.lume("search", "otter").out
    head = clone.head()
    clone.lume("boot")
    assert clone.is_clean() and clone.head() == head
    (repo / path).rename(repo / path.replace(".md", "-zoo.md"))
    assert memory.hits("otter")[0]["path"].endswith("-zoo.md")
    (repo / path.replace(".md", "-zoo.md")).unlink()
    assert not memory.hits("otter")


def test_any_script_and_any_form_of_a_word(repo, memory):
    cases = {
        "今天修复了数据库连接池的问题，我的猫很高兴": [
            "修复",
            "连接池",
            "猫",
            "兴",
            "数据库出了什么问题？",
        ],
        "東京でサーバーを再起動しました": ["東京", "サーバー", "再起動はいつ？"],
        "배포가 실패해서 밥을 먹었다": ["배포", "밥", "왜 실패했나요?"],
        "Мы обновили сертификаты на серверах": ["сертификат", "СЕРВЕР?"],
        "We bought a café for the children": ["buy", "cafe", "child"],
        "Kubernetes configuration of pg_bouncer in C++": [
            "kuberentes",
            "config",
            "pg_bouncer",
            "c++",
        ],
        "Łódź, Đà Nẵng, ışık, cœur": ["lodz", "ISIK", "coeur"],
        "שָׁלוֹם בבית": ["שלום", "בית"],
        "O’Brien a pris l'avion": ["brien", "avion", "d'avion"],
        "Sent an e-mail on wifi to co\u00adoperate 🚀": ["email", "Wi-Fi", "cooperate", "🚀"],
        "Renamed getUserById and HTTPServer": ["user", "http", "getuserbyid", "findUser"],
        "The long and winding tale of a client in C#": ["c#", "C#的", "csharp"],
        "Plan C": ["plan c"],
        "To be or not to be": ["to be or not"],
    }
    for number, text in enumerate(cases):
        memory.entry(f"2026-03-{number + 1:02}", f"Case {number}", text)
    opened = repo.open()
    for number, queries in enumerate(cases.values()):
        for query in queries:
            assert [h.title for h in search(opened, query, limit=1).hits] == [f"Case {number}"], (
                query
            )


def test_punctuation_is_never_syntax(repo, memory):
    memory.entry("2026-04-10", "Zoo", "A walrus.")
    for noise in (
        '"',
        "(",
        "*",
        "NEAR(",
        "AND",
        "title:",
        "^",
        "'",
        "\\",
        "%_",
        "\udcff",
        "x " * 9000,
    ):
        assert memory.titles(f"walrus {noise}") == ["Zoo"], noise
    assert memory.hits("?!") == []
    for wrong in ([" "], ["a", "-n", 0], ["a", "--since", "soon"], ["a", "--layer", "x"]):
        repo.lume("search", *wrong, status=2)


def test_a_date_in_the_question_picks_its_days(memory):
    for day in ("2025-05-20", "2026-03-03", "2026-04-02", "2026-04-10"):
        memory.entry(day, day, "We deployed the gateway.")
    for words, day in {
        "what did we deploy in May 2025?": "2025-05-20",
        "deploy on 3rd March": "2026-03-03",
        "deploy last week": "2026-04-02",
        "what happened yesterday?": "2026-04-10",
        "2026-03-03": "2026-03-03",
        "2026年3月3日": "2026-03-03",
        "在2026-03-03的部署": "2026-03-03",
        "2026/03/03": "2026-03-03",
        "2026-03-03T09:00": "2026-03-03",
        "上周做了什么": "2026-04-02",
    }.items():
        assert memory.titles(words)[0] == day, words


def test_a_short_entry_is_read_with_the_one_before_it(memory):
    memory.entry("2026-04-01 09:00", "Note", "Why is the gateway slow?")
    memory.entry("2026-04-01 09:01", "Answer", "The cause is DNS.")
    memory.entry("2026-04-01 09:02", "Lunch", "Soup.")
    memory.entry("2026-04-09", "Other", "The cause is rain.")
    assert memory.titles("cause of the slow gateway") == ["Note", "Answer", "Other"]


def test_prose_above_the_first_heading_and_deep_in_a_long_entry(repo, memory):
    long = "Nothing of note. " * 2000 + f"The walrus took {TOKEN} away. " + "More. " * 99
    repo.put("memory/daily-journals/2026-04-10.md", f"An otter.\n\n## odd ~ heading\n{long}")
    assert memory.hits("otter")[0]["line"] == 1
    snippet = memory.hits("walrus")[0]["snippet"]
    assert "The walrus took" in snippet and TOKEN not in snippet and len(snippet) <= LONGEST + 2


def test_an_index_that_follows_today_equals_a_fresh_one(repo, memory, settled):
    def indexed():
        memory.hits("walrus")
        with closing(sqlite3.connect(file)) as db:
            joined = "items JOIN places USING (number) JOIN terms ON terms.rowid = number"
            rows = db.execute(f"SELECT number - source, text, line, terms.body FROM {joined}")
            return sorted(rows), sorted(db.execute("SELECT name, items, length FROM sources"))

    file = Path(repo.open().state.path("cache", FILE))
    memory.entry("2026-04-10", "Zoo", "A walrus.")
    today, (early, noon, late) = (
        "memory/daily-journals/2026-04-11.md",
        (f"## {hour}:00 — Note\n\nA walrus at {hour}, and its kin.\n\n" for hour in (10, 12, 13)),
    )
    steps = [early, early + late, early + noon + late, None, early + noon, noon, "", early]
    for number, text in enumerate(steps):
        if text is None:
            memory.fact("f-1", "The walrus eats clams.")
        else:
            repo.put(today, text)
        followed, kept = indexed(), file.read_bytes()
        file.unlink()
        assert followed == indexed(), number
        file.write_bytes(kept)


def test_what_cannot_be_read_is_named_each_time(repo, memory, settled):
    memory.entry("2026-04-10", "Zoo", "A walrus.")
    repo.put("memory/daily-journals/2026-04-10-b.md", "walrus".encode("utf-16"))
    repo.put("memory/topics/old.md", b"walrus \xb5\xc4")
    repo.put("memory/facts.jsonl", '{"v": 99}\n{"fact": "An older walrus."}\n')
    (repo / "memory/topics/out.md").symlink_to(repo.path.parent)
    for _ in range(2):
        ran = repo.lume("search", "walrus", "--json")
        assert len(ran.json["hits"]) == 3 and len(ran.json["unreadable"]) == 3
        assert all(path in ran.err for path in ran.json["unreadable"])


@pytest.mark.parametrize("damage", ["garbage", "truncated", "zeroed", "table"])
def test_a_damaged_index_is_made_again(repo, memory, settled, damage):
    memory.entry("2026-04-10", "Zoo", "A walrus.")
    memory.hits("walrus")
    file = Path(repo.open().state.path("cache", FILE))
    data = file.read_bytes()
    if damage == "table":
        with closing(sqlite3.connect(file)) as db:
            db.execute("DROP TABLE terms")
    else:
        zeroed = data[:8192] + bytes(len(data) - 8192)
        file.write_bytes(
            {"garbage": b"x" * 9999, "truncated": data[:5000], "zeroed": zeroed}[damage]
        )
    assert memory.titles("walrus") == ["Zoo"]


def test_search_works_where_no_index_can_be_written(repo, memory):
    memory.entry("2026-04-10", "Zoo", "A walrus.")
    repo.put(".git/lume/cache", "a file is in the way")
    assert memory.titles("walrus") == ["Zoo"]


def test_searches_at_once_all_answer_and_all_are_logged(repo, memory):
    for day in range(1, 11):
        memory.entry(f"2026-04-{day:02}", f"Zoo {day}", "A walrus. " * 300)
    command = ["git", "lume", "search", "walrus", "--json"]
    runs = [subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE) for _ in range(5)]
    assert [len(json.loads(run.communicate()[0])["hits"]) for run in runs] == [10] * 5
    assert len(recall_log.recalls(repo.open(), EPOCH)) == 5


def test_a_batch_answers_line_for_line(repo, memory):
    memory.entry("2026-04-10", "Zoo", "A walrus.")
    lines = repo.lume("search", "--batch", stdin="walrus\n\notter\r\nzoo").out.splitlines()
    assert [len(json.loads(line)["hits"]) for line in lines] == [1, 0, 0, 1]


def test_relevance_is_high_only_for_a_hit_that_answers_and_stands_out(repo, memory):
    for minute in range(40):
        memory.entry(f"2026-04-01 09:{minute:02}", "Heartbeat", f"Staging is up, check {minute}.")
    memory.entry(
        "2026-04-10", "Certificates", "We rotate the staging certificates monthly.", id="c"
    )
    assert memory.hits("how often do we rotate certificates?")[0]["relevance"] >= 0.8
    assert memory.hits("certificates for the payroll printer")[0]["relevance"] < 0.5
    assert memory.hits("staging")[0]["relevance"] < 0.8
    memory.hits("zebra")
    recalls = recall_log.recalls(repo.open(), EPOCH)
    assert recalls[0].hits[0].id == "c" and (recalls[-1].query, recalls[-1].hits) == ("zebra", [])
    assert len(recalls) == 4


def test_decay_breaks_ties_and_recall_renews(memory):
    memory.fact("f-old", "walrus clams", at="2026-02-01")
    memory.fact("f-new", "walrus krill", at="2026-04-01")
    memory.fact("f-high", "walrus squid", at="2020-01-01", priority="high")
    set_clock("2026-04-11T09:00")
    assert memory.hits("walrus", "-n", 1)[0]["id"] == "f-high"
    memory.hits("clams")
    set_clock("2026-04-12T09:00")
    assert [hit["id"] for hit in memory.hits("walrus")] == ["f-high", "f-old", "f-new"]


def test_the_log_is_capped_masked_and_survives_a_torn_line(repo, monkeypatch):
    monkeypatch.setattr("lume_git.repo.logs.MAX_BYTES", 1000)
    opened = repo.open()
    for number in range(100):
        recall_log.record(opened, f"query {number} {TOKEN}", [recall_log.LoggedHit("a", 0.9)])
    repo.append(".git/lume/logs/recall.jsonl", '{"at": "20')
    text = "".join(file.read_text() for file in (repo / ".git/lume/logs").glob("recall*"))
    assert len(text) < 2300 and TOKEN not in text
    assert recall_log.recalls(opened, EPOCH)[-1].query.startswith("query 99 ")


def test_doctor_hears_of_a_note_that_search_cannot_read(repo):
    repo.put("memory/topics/wide.md", "text".encode("utf-16"))
    opened = repo.open()
    assert ["wide.md" in p.message for p in health.thorough(opened, Days(opened))] == [True]


@pytest.mark.parametrize("mark", ["quiet", "unrecorded"])
def test_the_line_of_an_empty_day_is_no_memory(memory, mark):
    memory.summary("2026-04-09", "Nobody wrote.", **{mark: "1"})
    assert memory.hits("nobody") == []
    assert memory.scratch.lume("show", "2026-04-09", "--json").json["summary"][mark]
    memory.entry("2026-04-09", "Late", "It came afterwards.")
    assert "Nobody wrote" not in memory.scratch.lume("boot").out
