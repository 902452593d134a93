import json
import os
import shlex
import sys

import pexpect
import pytest
from scratch import Scratch
from snapshots import run_once

from lume_git.curate.propose import propose
from lume_git.journal.periods import Period
from lume_git.journal.proposals import Evidence
from lume_git.ladder.found_rules import FoundRule, keep_rules

MEMORY = "# Memory\n\n## Tools\n\n- The staging database listens on port 5432.\n"


class Curated(Scratch):
    def proposal(self, sentence, title="Notes", *, replaces=""):
        """Write an entry that holds `sentence`, and propose it as a day's summary would."""
        entry = self.write(title, sentence)["id"]
        repo = self.open()
        evidence = Evidence(entry, str(repo.today()), sentence)
        rule = FoundRule(sentence, "it lasts", evidence, "", "", "command", "MEMORY.md", replaces)
        keep_rules(repo, Period("day", repo.today()), [rule])
        (proposal,) = propose(repo).proposals
        return proposal.id

    def waiting(self, *flags):
        return self.lume("review", "--json", *flags).json["proposals"]

    def facts(self, *flags):
        return self.lume("fact", "list", "--json", *flags).json["facts"]

    def fact(self, *args):
        return self.lume("fact", *args, "--json").json["id"]

    def model(self, *records, reply=None):
        """A model command that always gives this reply. Returns the file of its prompts."""
        folder = self.path.parent
        lines = "\n".join(map(json.dumps, records))
        (folder / "reply").write_text(f"<records>\n{lines}\n</records>" if reply is None else reply)
        prompts, answer = (shlex.quote(str(folder / name)) for name in ("prompts", "reply"))
        self.git("config", "lume.summariser", "command")
        self.git("config", "lume.command", f"cat >> {prompts}; cat {answer}")
        return folder / "prompts"

    def terminal(self, *args, env=None):
        return pexpect.spawn(
            sys.executable,
            ["-m", "lume_git", *args],
            cwd=self.path,
            env={**os.environ, "TERM": "xterm", **(env or {})},
            encoding="utf-8",
            dimensions=(40, 200),
            timeout=60,
        )

    def twin(self, name):
        """A second clone, with the first as its remote."""
        other = Curated(self.clone(self.path.parent / name).path)
        other.lume("init")
        return other


@pytest.fixture
@run_once
def memory(repo):
    repo.commit({"MEMORY.md": MEMORY})
    return Curated(repo.path)


@pytest.fixture
@run_once
def both(either):
    either.commit({"MEMORY.md": MEMORY})
    return Curated(either.path)
