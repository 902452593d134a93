import pexpect
import pytest

DECIDED = "We decided to host Atlas in Frankfurt."


def step(memory, *args, status=0):
    return memory.lume("interrogate", "Atlas", "--json", *args, status=status).json


def test_an_agent_drives_it_a_step_at_a_time(memory):
    entry = memory.write("Hosting", f"{DECIDED} Lunch was late.")["id"]
    step(memory, "--answer", "To a question that nobody saw.", status=1)
    first = step(memory)["question"]
    assert (first["suggestion"], first["confidence"]) == (DECIDED, "inferred")
    assert first["sources"] == [f"2026-04-11#{entry}"]
    assert step(memory)["question"] == first
    second = step(memory, "--accept", "--question", first["id"])["question"]
    step(memory, "--accept", "--question", first["id"], status=1)
    assert second["confidence"] == "guess"
    step(memory, "--accept", status=1)
    while not step(memory, "--skip")["done"]:
        pass
    assert [(fact["text"], fact["confidence"]) for fact in memory.facts()] == [
        (DECIDED, "confirmed")
    ]
    assert step(memory.twin("other"))["question"]["id"] != first["id"]


def test_a_restart_asks_afresh_from_todays_memory(memory):
    assert step(memory)["question"]["suggestion"] is None
    memory.write("Hosting", DECIDED)
    assert step(memory)["question"]["suggestion"] is None
    assert step(memory, "--restart")["question"]["suggestion"] == DECIDED


def test_a_models_guess_is_tagged_so_and_never_stored(memory):
    fact = memory.fact("add", "Atlas runs in Frankfurt.", "--confidence", "confirmed")
    memory.model(
        {"question": "Where is it?", "answer": "Atlas runs in Frankfurt.", "sources": [fact]},
        {"question": "Who pays?", "answer": "Omar pays the bills.", "sources": [fact, "f-none"]},
    )
    assert step(memory)["question"]["confidence"] == "confirmed"
    assert step(memory, "--skip")["question"]["confidence"] == "guess"
    step(memory, "--answer", "yes", status=1)
    assert step(memory, "--answer", "Noor")["stored"]["text"] == "Atlas: Who pays? Noor"
    assert "Omar" not in memory.committed_text()


def test_at_a_terminal_it_stops_and_resumes(memory):
    memory.write("Hosting", DECIDED)
    for turns in (
        [(f"[inferred] {DECIDED}", "y"), ("know first about Atlas?", "q")],
        [("know first", "Atlas is the billing system for our shops."), ("Stored f-", "q")],
    ):
        terminal = memory.terminal("interrogate", "Atlas")
        for expected, keys in turns:
            terminal.expect_exact("q to stop): ")
            assert expected in terminal.before
            terminal.sendline(keys)
        terminal.expect(pexpect.EOF)
    assert {fact["text"] for fact in memory.facts()} == {
        DECIDED,
        "Atlas is the billing system for our shops.",
    }


@pytest.mark.parametrize(
    ("answer", "stored"),
    [
        ("Yes.", "{fact}"),
        ("still true?", "Is this still true of Atlas: “{fact}”? still true?"),
        ("No, 8443", "Is this still true of Atlas: “{fact}”? No, 8443"),
        ("Atlas listens on port 8443.", "Atlas listens on port 8443."),
    ],
)
def test_a_reply_that_replaces_a_fact_keeps_its_meaning(memory, answer, stored):
    fact = "Atlas listens on port 443" + ", as in the plan" * 30 * answer.startswith("Yes")
    memory.fact("add", fact)
    step(memory)
    step(memory, "--answer", answer)
    assert [found["text"] for found in memory.facts()] == [stored.format(fact=fact)]


def test_own_words_replace_no_fact_that_the_question_did_not_quote(memory):
    first = "Atlas runs in Frankfurt."
    memory.model(
        {"question": "Where is it?", "answer": first, "sources": [memory.fact("add", first)]}
    )
    step(memory)
    step(memory, "--answer", "I really do not know that any more.")
    assert first in [fact["text"] for fact in memory.facts()]


def test_a_restart_puts_each_earlier_answer_once(memory):
    first, second = (f"Atlas is the {job} system for our shops." for job in ("billing", "payroll"))
    step(memory)
    step(memory, "--answer", first)
    assert step(memory, "--restart")["question"]["suggestion"] == first
    assert "been decided" in step(memory, "--answer", second)["question"]["text"]
    assert [fact["text"] for fact in memory.facts()] == [second]
    assert "been decided" in step(memory.twin("other"))["question"]["text"]


def test_a_no_replaces_the_fact_that_a_model_suggested(memory):
    fact = memory.fact("add", "Atlas runs in Frankfurt.")
    memory.model(
        {"question": "Where is it?", "answer": "Atlas runs in Frankfurt.", "sources": [fact]}
    )
    step(memory)
    step(memory, "--answer", "no")
    assert [found["text"] for found in memory.facts()] == ["Not true: Atlas runs in Frankfurt."]


def test_a_yes_replaces_no_other_fact_that_the_model_cited(memory):
    texts = ["Atlas runs in Frankfurt.", "Atlas is paid for by Noor."]
    ids = [memory.fact("add", text) for text in texts]
    memory.model({"question": f"Is this so: {texts[0]}", "answer": texts[0], "sources": ids})
    step(memory)
    step(memory, "--answer", "yes")
    assert sorted(fact["text"] for fact in memory.facts()) == sorted(texts)


def test_a_question_that_comes_again_replaces_no_answer_that_it_does_not_suggest(memory):
    entry = memory.write("Hosting", DECIDED)["id"]
    memory.model({"question": "What else?", "answer": DECIDED, "sources": [f"2026-04-11#{entry}"]})
    first = "Atlas is the billing system for our shops."
    step(memory)
    step(memory, "--answer", first)
    step(memory, "--restart")
    step(memory, "--answer", "yes")
    assert {fact["text"] for fact in memory.facts()} == {first, DECIDED}


def test_a_fact_that_was_retracted_meanwhile_is_not_put_to_the_person(memory):
    fact = memory.fact("add", "Atlas runs in Frankfurt.")
    assert step(memory)["question"]["sources"] == [fact]
    memory.lume("fact", "retract", fact)
    step(memory, "--answer", "It moved to Paris in the spring.", status=1)
    assert "know first" in step(memory)["question"]["text"]
    assert memory.facts() == []
