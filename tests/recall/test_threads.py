"""Only boxes open and close threads, unless a model has read the day."""

import pytest

from lume_git.journal.threads import tasks_ticked_by
from lume_git.text.likeness import plain_statement

TASK = "Renew the ferry permit"


def write(repo, body, *more):
    return repo.lume("write", "Notes", *more, "--json", stdin=body).json["id"]


def threads(repo):
    return repo.lume("show", "threads").out


@pytest.mark.parametrize(
    ("tick", "closes"),
    [
        ("renew the **ferry**  permit.", True),
        (f"{TASK} (shop, 2026-04-11, 3f9c1a7be204)", True),
        (f"{TASK} — paid by card", True),
        (f"{TASK}: paid", True),
        (f"{TASK} for the island", False),
        ("Renew the ferry", False),
        ("Renew the fishing permit", False),
    ],
)
def test_a_tick_repeats_its_task_and_may_add_a_remark(tick, closes):
    assert (plain_statement(TASK) in tasks_ticked_by(tick)) == closes


def test_words_open_and_close_nothing(repo):
    write(
        repo, f"- [ ] {TASK}\n\nTODO: paint the shed. It is blocked.\n\n```\n- [ ] Only code\n```"
    )
    for words in (f"{TASK} is NOT DONE.", f"Done: {TASK}", f"✅ {TASK}"):
        write(repo, words)
    (line,) = threads(repo).splitlines()
    assert line.startswith(f"- [ ] {TASK} (")
    assert line in repo.lume("boot").out
    assert not repo.lume("write", "Paid", "-m", line.replace("[ ]", "[x]")).err
    assert "No thread is open" in threads(repo)


def test_a_tick_closes_one_task_of_its_own_project(repo):
    write(repo, "- [ ] Migrate\n- [ ] Migrate: the schema\n- [ ] Paint", "--project", "shop")
    write(repo, "- [x] Migrate: the schema", "--project", "Shop")
    write(repo, "- [x] Paint", "--project", "blog")
    assert [line.split()[3] for line in threads(repo).splitlines()] == ["Migrate", "Paint"]


def test_a_box_that_is_carried_over_stands_once(repo):
    write(repo, f"- [ ] {TASK}")
    later = write(repo, f"Still waiting.\n\n- [ ] {TASK}")
    assert threads(repo).count(TASK) == 1 and later in threads(repo)


def test_a_correction_closes_the_threads_of_what_it_withdraws(repo):
    mixed = write(repo, f"We use pnpm.\n\n- [ ] {TASK}\n- [ ] Paint the shed")
    plan = write(repo, "We keep the gate.\n\n- [ ] Oil the gate\n- [ ] Mend the fence")
    write(repo, "We use bun.", "--corrects", mixed, "--was", "We use pnpm.")
    write(repo, "The gate goes.\n\n- [ ] Mend the fence", "--corrects", plan)
    write(repo, "The shed is sold.", "--corrects", mixed, "--was", "paint the shed")
    tasks = sorted(line[6:].partition(" (")[0] for line in threads(repo).splitlines())
    assert tasks == ["Mend the fence", TASK]
