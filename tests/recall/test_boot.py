import os
import re
import shlex
from datetime import date, datetime, timedelta

import pytest
from scratch import TOKEN, Scratch, set_clock

from lume_git.actions.boot import boot
from lume_git.recall.boot.context import BootRequest, last_overflow
from lume_git.repo.days import with_catalogue
from lume_git.text.tokens import estimate_tokens

FILLER = "We looked into the queue and wrote down what it was doing. "


def in_order(text, *parts):
    return sorted(parts, key=text.index) == list(parts)


def test_everything_comes_in_order_with_warnings_first(any_memory):
    repo = any_memory.scratch
    for name in ("SOUL.md", "memory/self-narrative.md", "USER.md", "NOW.md", "MEMORY.md"):
        repo.put(name, f"Text of {name}.\n")
    for day in ("2026-02-10", "2026-04-01", "2026-04-09"):
        any_memory.entry(day, "Old", "Raw text of the past.")
    for label in ("2026-02", "2026-W14", "2026-04-09"):
        any_memory.summary(label, f"{FILLER * 2}End of {label}.", by="a-model")
    repo.write("Mine", "From one.", session="one", at="2026-04-11T10:00")
    repo.write("Theirs", "From two.", session="two", at="2026-04-11T11:00")
    opened = repo.open()
    context = boot(opened, BootRequest(), ["the disk\nis full"])
    assert context.text.startswith("== Warnings ==\n- the disk is full\n")
    assert in_order(
        context.text,
        *("Saturday 2026-04-11 11:00", "of SOUL", "of memory/self", "of USER", "of NOW"),
        *("of MEMORY", "== Index", "End of 2026-02", "End of 2026-W14", "End of 2026-04-09"),
        *("From one.", "From two."),
    )
    assert not context.left_out and "Raw text" not in context.text


def test_a_day_file_a_named_one_and_a_shard_are_all_seen(any_memory):
    repo = any_memory.scratch
    path = any_memory.entry("2026-04-11", "Plain", "The walrus came.")
    repo.put(path.replace(".md", "-zoo.md"), "No heading, and the walrus stayed.\n")
    repo.write("Shard", "The walrus left.")
    assert len(re.findall(r"walrus (came|stayed|left)", repo.lume("boot").out)) == 3
    assert len(any_memory.hits("walrus")) == 3


@pytest.mark.parametrize("today", ["2026-01-01", "2026-04-01", "2026-04-06", "2026-06-01"])
def test_the_first_day_of_a_period_leaves_no_hole(repo, memory, today):
    days = [date.fromisoformat(today) - timedelta(n) for n in range(1, 41)]
    for day in days:
        memory.entry(str(day), "Work", f"Words of {day}.")
    set_clock(f"{today}T09:00")
    text = repo.lume("boot").out
    assert [day for day in days if f"Words of {day}." not in text] == []


def test_an_entry_that_came_after_its_summary_is_not_hidden(repo, memory):
    memory.entry("2026-04-09", "First", "Early words.")
    memory.summary("2026-04-09", "Only the first.")
    memory.entry("2026-04-09 23:00", "Second", "Late words.")
    memory.entry("2026-04-11", "Today", "New words.")
    assert "Late words." in repo.lume("boot").out


def test_a_huge_identity_is_cut_between_sections_and_the_cut_is_told(repo, memory):
    repo.put("soul.md", "".join(f"## Part {n}\n\n{FILLER * 6}End {n}.\n\n" for n in range(200)))
    repo.put("NOW.md", "Finish the migration.\n")
    for hour in range(4, 14):
        memory.entry(f"2026-04-11 {hour:02}:00", f"Step {hour}", f"{FILLER * 4}Done {hour}.")
    context = repo.lume("boot", "--max-tokens", 1200, "--json").json
    text = context["text"]
    assert "Finish the migration." in text and "Done 13." in text and "Done 4." not in text
    assert re.findall(r"## Part (\d+)", text) == re.findall(r"End (\d+)\.", text) != []
    rest = "".join(
        repo.lume(*shlex.split(c)[2:]).out
        for c in re.findall("`(.*?)`", text.partition("== Left out")[2])
    )
    assert "End 199." in rest and "Done 4." in rest
    assert last_overflow(repo.open()) is None
    repo.set_policy(limits={"boot_tokens": 1200})
    repo.lume("boot")
    assert last_overflow(repo.open()).left_out == 2


@pytest.mark.parametrize(
    "words", [FILLER, "我们检查了队列并记下结果。", "Мы проверили очередь. ", "🙂🙃 "]
)
def test_no_budget_is_ever_passed(repo, memory, words):
    repo.put("MEMORY.md", f"- {words}\n" * 300)
    for number in range(40):
        memory.fact(f"f-{number}", f"{number} {words}")
        memory.entry(str(date(2026, 4, 11) - timedelta(number * 2)), "Work", words * 30)
    memory.entry("2026-04-11 14:00", "Newest", words * 3000)
    opened = with_catalogue(repo.open())
    limits = [
        (100, None),
        (170, None),
        (900, None),
        (None, None),
        (None, 250),
        (400, 700),
        (None, 9500),
    ]
    for tokens, chars in limits:
        context = boot(opened, BootRequest(tokens, chars), [words * 9, "b"])
        text = context.text + "\n"
        assert estimate_tokens(text) <= (tokens or 12_000)
        assert len(text.encode("utf-16-le")) // 2 <= (chars or 10**6)
        assert "== Left out ==" in text
        assert "Newest" in text or (tokens or chars) < 900
    assert "too small" in repo.lume("boot", "--max-tokens", 5, status=2).err


@pytest.mark.parametrize("step", [130, pytest.param(13, marks=pytest.mark.long)])
def test_the_least_budgets_hold_in_the_small_hours_of_a_long_named_zone(repo, memory, step):
    repo.set_policy(timezone="America/Argentina/ComodRivadavia")
    set_clock("2026-04-15T04:30")
    repo.put("soul.md", "".join(f"# Part {n}\n{FILLER}\n" for n in range(9)))
    for day in range(1, 15):
        memory.entry(f"2026-04-{day:02}", "Work", FILLER * day)
    opened = with_catalogue(repo.open())
    assert "day is still 2026-04-14" in boot(opened, BootRequest()).text
    for tokens in range(100, 900, step):
        assert estimate_tokens(boot(opened, BootRequest(max_tokens=tokens)).text + "\n") <= tokens
        assert len(boot(opened, BootRequest(max_chars=tokens + 150)).text) < tokens + 150


def test_under_pressure_a_quarter_stands_in_for_its_months(repo, memory):
    for day in ("2026-01-10", "2026-02-10", "2026-03-10", "2026-04-14", "2026-05-19"):
        memory.entry(day, "Work", "Done.")
    for label in ("2026-01", "2026-02", "2026-03", "2026-Q1", "2026-04"):
        memory.summary(label, f"{FILLER * 40}End of {label}.")
    set_clock("2026-05-20T09:00")
    roomy, tight = repo.lume("boot").out, repo.lume("boot", "--max-tokens", 2600).out
    assert "End of 2026-01." in roomy and "End of 2026-Q1." not in roomy
    assert "End of 2026-Q1." in tight and "End of 2026-01." not in tight
    assert "- 2026-01: We looked" in tight


def test_ten_years_keep_a_pointer_to_each(repo, memory):
    for year in range(2016, 2027):
        memory.entry(f"{year}-03-01", "Work", FILLER * 20)
    repo.put("MEMORY.md", f"- {FILLER}\n" * 200)
    text = repo.lume("boot", "--max-chars", 2000).out
    assert all(f"{year} (1)" in text for year in range(2016, 2027))


def test_a_group_chat_gets_nothing_private(repo, memory):
    for name in ("USER.md", "MEMORY.md", "NOW.md", "self-narrative.md", "memory/topics/pay.md"):
        repo.put(name, "Confidential.\n")
    repo.put("soul.md", "Be kind.\n")
    repo.put("memory/topics/pay-dates.md", "---\nshared: true\n---\nThe 25th.\n")
    repo.put("memory/daily-journals/2026-04-09-confidential.md", "a\0b")
    memory.entry("2026-04-11", "Confidential", "Confidential.")
    memory.fact("f-1", "Confidential.")
    said = repo.lume("boot", "--shared", "--topic", "pay", "--json").said
    assert "Be kind." in said and "The 25th." in said
    assert not re.search("[Cc]onfidential|USER|MEMORY", said)
    repo.put("soul.md", "---\nprivate: true\n---\nBe kind.\n")
    assert "Be kind." not in repo.lume("boot", "--shared").out


def context_of(repo, **options):
    opened = repo.open()
    return boot(opened, BootRequest(**options))


def test_any_wish_for_privacy_hides_the_soul(repo):
    wishes = ("private : true", '"private": on', "meta:\n  private:\ttrue", "shared: off")
    openings = [f"---\n{wish}\n---" for wish in wishes]
    for opening in (*openings, "\n---\nprivate: true", "+++\nprivate = true\n+++"):
        repo.put("soul.md", f"{opening}\nConfidential.\n")
        assert "Confidential" not in context_of(repo, shared=True).text, opening
    repo.put("soul.md", "---\nprivate: false\n---\nPrivate: things stay so.\n")
    assert "things stay so" in context_of(repo, shared=True).text


def test_a_group_chat_cannot_tell_that_a_private_note_exists(repo):
    repo.put("memory/topics/music.md", "---\nshared: true\n---\nWe like soul.\n")
    asked = {"shared": True, "topics": ["soul", "divorce"], "project": "soul"}
    before = context_of(repo, **asked).text
    for name in ("topics/soul", "projects/soul", "topics/divorce"):
        repo.put(f"memory/{name}.md", "Confidential.\n")
    assert context_of(repo, **asked).text == before
    assert "We like soul." in before and "status" not in before


def test_a_group_chat_is_never_pointed_to_the_private_boot(repo):
    for number in range(30):
        repo.put(f"memory/topics/pay-{number}.md", f"---\nshared: true\n---\n{FILLER * 9}\n")
    text = context_of(repo, shared=True, topics=["pay"], max_chars=400).text
    assert "more: add `--json`" in text and "git lume boot" not in text


def test_a_stale_week_or_month_hides_no_late_entry(repo, memory):
    for day, label in (("2026-02-10", "2026-02"), ("2026-04-01", "2026-W14")):
        memory.entry(day, "First", "Early words.")
        memory.summary(label, "Only the first.")
        memory.entry(f"{day} 23:00", "Second", f"Late in {label}.")
    memory.entry("2026-04-10", "Work", "Done.")
    text = context_of(repo).text
    assert "Late in 2026-02." in text and "Late in 2026-W14." in text


def test_a_file_named_by_a_clock_that_runs_ahead_is_seen(repo, memory):
    memory.entry("2026-04-11", "Here", "Still Saturday.")
    memory.entry("2026-04-12", "There", "Sunday already.")
    assert in_order(context_of(repo).text, "Still Saturday.", "Sunday already.")


@pytest.mark.parametrize("day", ["2026-04-10", "2026-04-11"])
def test_a_long_day_with_no_headings_keeps_its_first_and_last_lines(repo, memory, day):
    memory.entry("2026-04-11 04:00", "Short", "Done.")
    bullets = "".join(f"- Step {n}. {FILLER}\n" for n in range(900))
    repo.put(f"memory/daily-journals/{day}-log.md", f"## 09:00 Log\n{bullets}")
    text = context_of(repo, max_chars=9500).text
    assert in_order(text, "Step 0.", "[cut here]\n- Step", "Step 899.", f"show {day}")
    assert "Done." in text and (9000 if day == "2026-04-11" else 1000) < len(text) < 9500


def test_index_first_and_topics(repo, memory):
    repo.put("NOW.md", "Ship it.\n")
    repo.put("MEMORY.md", "A rule.\n")
    repo.put("memory/topics/deploys.md", "Blue, then green.\n")
    repo.put("memory/topics/billing.md", "Invoices are monthly.\n")
    memory.entry("2026-04-11", "Title", "The body.")
    text = repo.lume("boot", "--index-first").out
    assert "Ship it." in text and "2026-04-11: Title" in text
    assert "A rule." not in text and "The body." not in text
    text = repo.lume("boot", "--topic", "deploy").out
    assert "Blue, then green." in text and "Invoices are" not in text
    assert "Invoices are" in repo.lume("boot", "--topic", "invoice").out
    assert "no topic file matches" in repo.lume("boot", "--topic", "zebra").out


def test_a_project_gets_its_card_and_its_entries(repo, memory, tmp_path):
    repo.put("memory/projects/shop.md", "Sells hats.\n")
    repo.put("memory/projects/blog.md", "Has posts.\n")
    memory.entry("2026-04-11 04:00", "Ours", "The basket is fixed. " * 20, project="Shop")
    for hour in range(5, 14):
        memory.entry(f"2026-04-11 {hour:02}:00", "Theirs", FILLER * 8, project="blog")
    shop = Scratch.create(tmp_path / "Shop")
    text = shop.lume("boot", "-C", repo.path, "--max-tokens", 800).out
    assert "Sells hats." in text and "basket" in text and "Has posts." not in text
    assert "basket" not in repo.lume("boot", "--max-tokens", 800).out


def test_the_age_of_now_is_its_commit_until_it_is_changed(repo):
    for date_, text in (("2026-04-01", "Plan A."), ("2026-04-08", "Plan B.")):
        repo.put("NOW.md", text)
        repo.git("add", "NOW.md")
        repo.git("commit", "-qm", "now", "--no-verify", f"--date={date_}T12:00:00+00:00")
        assert f"({date_} 12:00)" in repo.lume("boot").out
    for text in ("Plan A.", "Plan B."):
        repo.commit({"NOW.md": text}, verify=False)
    assert "(2026-04-08 12:00)" not in repo.lume("boot").out
    repo.git("reset", "-q", "--hard", "HEAD~2")
    repo.write("Later")
    assert "NOW.md, changed 3 days ago" in repo.lume("boot").out
    repo.put("NOW.md", "Plan C.")
    stamp = datetime.fromisoformat("2026-04-11T12:00:00+00:00").timestamp()
    os.utime(repo / "NOW.md", (stamp, stamp))
    assert "NOW.md, changed 2 hours ago" in repo.lume("boot").out


def test_the_age_of_a_note_is_put_right_once_a_shallow_clone_has_its_history(repo, tmp_path):
    repo.put("NOW.md", "Plan A.")
    repo.git("add", "NOW.md")
    repo.git("commit", "-qm", "now", "--date=2026-04-08T12:00:00+00:00")
    repo.write("Later")
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    clone = Scratch(tmp_path / "shallow")
    assert "(2026-04-08 12:00)" not in clone.lume("boot").out
    clone.git("fetch", "-q", "--unshallow")
    assert "(2026-04-08 12:00)" in clone.lume("boot").out


def test_decay_orders_facts_and_digest_items_and_recall_renews(workspace, workspace_memory):
    memory = workspace_memory
    memory.fact("f-1", "The walrus is old.", at="2026-01-01")
    memory.fact("f-2", "The otter is new.")
    memory.fact("f-3", "The seal is sacred.", at="2020-01-01", priority="high")
    memory.entry("2026-04-08", "Work", "Done.")
    memory.summary(
        "2026-04-08", "## Learnings\n- [P:low] Minor.\n- [P:high] Major.\n- [P:med] Middling."
    )
    text = workspace.lume("boot").out
    assert in_order(text, "seal", "otter", "walrus")
    assert in_order(text, "[P:high] Major. (Learnings)", "[P:med] Middling", "[P:low] Minor")
    set_clock("2026-04-11T10:00")
    memory.hits("walrus")
    set_clock("2026-04-11T14:00")
    assert in_order(workspace.lume("boot").out, "seal", "walrus", "otter")


def test_a_credential_or_a_broken_file_does_not_reach_the_model(repo, memory):
    memory.entry("2026-04-11", "Oops", f"The token is {TOKEN}.")
    repo.put("USER.md", "Sam".encode("utf-16"))
    text = repo.lume("boot").out
    assert TOKEN not in text and "USER.md is UTF-16" in text
