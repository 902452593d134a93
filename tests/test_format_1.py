"""Repos as format 1 stores them. They must open whole in every release: never regenerate them."""

from pathlib import Path

import pytest
from scratch import set_clock

BODIES = {
    "We decided to keep Postgres for the queue. From now on, never deploy on a Friday.",
    "The customer is called [redacted].",
    "Text with no heading.",
    "决定周五不发布。",
    "Written by hand.",
}


@pytest.mark.parametrize("layout", ["lume", "workspace"])
def test_everything_stored_still_opens(plain, layout):
    stored = Path(__file__).with_name("fixtures") / f"format-1-{layout}.fast-export"
    plain.git("fast-import", stdin=stored.read_text(encoding="utf-8"))
    plain.git("reset", "--hard")
    set_clock("2026-07-06T13:00")
    head = plain.head()
    plain.lume("init")

    day = plain.lume("show", "2026-06-29", "--json").json
    assert {entry["body"] for entry in day["entries"]} == BODIES
    assert {"359cac3e1d63", "c5d0b919bab1"} < {entry["id"] for entry in day["entries"]}
    assert "B 2" in {entry["session"] for entry in day["entries"]}
    for period in ("2026-06-29", "2026-W27", "2026-06", "2026-Q2"):
        summary = plain.lume("show", period, "--json").json["summary"]
        assert (summary["by"], summary["stale"]) == ("extractive", False)
    assert "Not merged yet." in plain.lume("show", "today").out
    facts = plain.lume("fact", "list", "--json").json["facts"]
    assert [fact["text"] for fact in facts] == ["The API is on port 8443."]
    assert "approved" in plain.lume("review", "--all").out
    findings = plain.lume("verify", "--json").json["findings"]
    assert findings and {finding["state"] for finding in findings} <= {"restored", "waived"}
    plain.lume("close")
    assert plain.head() == head
    plain.lume("compress", "2026-06-29", "--undo")
    assert "Written by hand." in plain.read(plain.open().layout.day_file(plain.open().config.since))
