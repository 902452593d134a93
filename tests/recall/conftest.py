import json

import pytest

from lume_git.journal.compose import compose
from lume_git.journal.periods import read_period
from lume_git.repo.days import Days
from lume_git.repo.summary_index import SummaryIndex


class Memory:
    """Puts text straight into a scratch repo's work tree, which is all that recall reads."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.layout = scratch.open().layout

    def entry(self, when, title, body, **marker):
        day, _, clock = when.partition(" ")
        path = self.layout.day_file(read_period(day).start)
        marker = {"session": "one", **marker}
        self.scratch.append(
            path, compose(f"{clock or '09:00'} — {title}", marker, body).text + "\n"
        )
        return path

    def summary(self, label, text, **marker):
        repo, period = self.scratch.open(), read_period(label)
        covers = SummaryIndex(repo, Days(repo)).source_hash(period)
        marker = {"by": "a-model", "hash": covers, **marker}
        section = compose(period.title, marker, text).text
        if not self.layout.shape.shared_summaries:
            section = f"{section.splitlines()[1]}\n\n{text}"
        self.scratch.append(self.layout.summary_file(period), section + "\n")

    def fact(self, name, text, at="2026-04-10", priority="medium", **more):
        record = {"v": 1, "id": name, "op": "add", "at": f"{at}T09:00:00+00:00", "text": text}
        record |= {"priority": priority, "confidence": "confirmed", "source": "test", **more}
        self.scratch.append("memory/facts.jsonl", json.dumps(record) + "\n")

    def hits(self, *words):
        return self.scratch.lume("search", "--json", *words).json["hits"]

    def titles(self, *words):
        return [hit["title"] for hit in self.hits(*words)]


@pytest.fixture
def memory(repo):
    return Memory(repo)


@pytest.fixture
def workspace_memory(workspace):
    return Memory(workspace)


@pytest.fixture(params=["memory", "workspace_memory"])
def any_memory(request):
    return request.getfixturevalue(request.param)
