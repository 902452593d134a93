"""Random histories of a memory on several clones, checked against a ledger of their own.

Every piece of text carries a token. The ledger knows which tokens must stand exactly once, which a
person let go, and which were redacted. It reads the files itself, and asks lume nothing.
"""

import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from scratch import Scratch

TOKEN = re.compile(r"tk\d{4}z")
CHECKPOINT = re.compile(r"(?s)<!-- lume checkpoint -->.*?<!-- lume end-checkpoint -->")
RAW = re.compile(r"(daily-journals/)?(shards/.*|archive/.*|[\d-]{10}\.md)|decisions\.md")
WAIVERS = "memory/waivers.jsonl"
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# The framework's one hook plays an agent, whose append so falls exactly within the stash.
FRAMEWORK = """repos:
- repo: local
  hooks:
  - {id: agent, name: agent, entry: sh .git/agent, language: system, always_run: true}
"""
STEPS = {
    "write": 12,
    "write_late": 2,
    "append": 10,
    "append_to_stream": 2,
    "tick_a_box": 2,
    "insert_a_heading": 2,
    "remember_a_copy": 4,
    "overwrite": 5,
    "commit": 4,
    "close": 6,
    "compress": 3,
    "uncompress": 1,
    "restore": 2,
    "allow_a_deletion": 2,
    "give_up_an_allowed_edit": 1,
    "revert_an_allowed_edit": 1,
    "redact_a_string": 2,
    "redact_an_entry": 2,
    "sync": 14,
    "pull": 3,
    "rebase": 3,
    "branch": 2,
    "worktree": 2,
    "reset": 3,
    "force_a_push": 2,
    "commit_beside_an_append": 2,
    "go_offline": 1,
    "wait": 4,
}


class Broken(AssertionError):
    """`kind` is lost, doubled, returned, stuck or red."""

    def __init__(self, kind, detail):
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


class Clone:
    def __init__(self, code, memory, skew):
        self.code, self.memory, self.skew = code, memory, skew
        self.copy = None  # A file and its text, as a session read them some time ago.
        self.offline_for = 0
        self.given_up = {}  # The waivers of allowed edits that were given up, by token.


class History:
    def __init__(self, seed, top):
        self.random, self.top, self.log = random.Random(seed), Path(top), []
        self.layout = ("lume", "workspace")[seed % 2]
        self.is_guarded, self.has_own_branch = seed // 2 % 2 == 1, seed // 4 % 3 == 2
        self.has_framework = seed % 5 == 0 and not self.has_own_branch
        self.branch_name = "lume/memory" if self.has_own_branch else "main"
        self.now = datetime(2026, 3, 26, 9, tzinfo=UTC)
        self.tokens, self.let_go, self.redacted = [], set(), set()
        self.allowed = {}  # The tokens of allowed edits that were reverted, by waiver.
        self.unpublished = set()  # Redacted before the remote had them.
        self.cut = set()  # On the remote until a forced push, so other clones may have them.
        self.cut_commits = set()  # The same, for commits.
        self.rebased = set()  # Made anew from published commits, as by a purge.
        self.left_to_a_person = Counter()

    def run(self, steps):
        self.set_up()
        for _ in range(steps):
            self.pass_time(minutes=self.random.choice((0, 1, 7, 40)))
            (step,) = self.random.choices(list(STEPS), list(STEPS.values()))
            clone = self.random.choice(self.clones)
            self.log.append(f"--- {step} in {clone.code.path.name}")
            getattr(self, step)(clone)
            self.after_step(clone)
        self.settle()
        self.check()

    def after_step(self, clone):
        """For a test that checks more."""

    def set_up(self):
        self.pass_time()
        self.hub = Scratch.create(self.top / "hub.git", "--bare")
        first = Scratch.create(self.top / "a")
        first.commit({"app.py": "print()\n", ".pre-commit-config.yaml": FRAMEWORK})
        first.git("push", "-q", self.hub.path, "main")
        first.git("remote", "add", "origin", self.hub.path)
        own = ["--branch"] if self.has_own_branch else ["--root", "memory"]
        first.lume("init", "--layout", self.layout, *own, "--remote", self.hub.path)
        if self.is_guarded:
            self.hub.lume("init")
        self.clones = []
        for name in "abc"[: self.random.choice((2, 2, 3))]:
            code = first if name == "a" else self.hub.clone(self.top / name)
            code.put(".git/agent", "")
            if self.has_framework:
                code.run(self.random.choice(("pre-commit", "prek")), "install", "--overwrite")
            code.lume("init")
            # The remote has a clock of its own.
            receive = f"LUME_NOW=$(cat {self.top}/now) git-receive-pack"
            code.git("config", "remote.origin.receivepack", receive)
            memory = Scratch(code / ".lume") if self.has_own_branch else code
            minutes = 0 if name == "a" else self.random.choice((0, 3, -3, 120, -120, 1500))
            self.clones.append(Clone(code, memory, timedelta(minutes=minutes)))
        self.start = self.clones[0].memory.head()

    # Running things.

    def pass_time(self, **span):
        self.now += timedelta(**span)
        (self.top / "now").write_text(self.now.isoformat())

    def git(self, clone, *args, where=None):
        return self.logged(clone, (where or clone.memory).git, args)

    def lume(self, clone, *args, where=None, ago=timedelta()):
        before = self.visible(clone)
        ran = self.logged(clone, (where or clone.code).lume, args, ago)
        if gone := before - self.visible(clone) - self.let_go - self.redacted:
            raise Broken("lost", f"{args[0]} removed {sorted(gone)}")
        return ran

    def logged(self, clone, program, args, ago=timedelta()):
        now = (self.now + clone.skew - ago).isoformat()
        clock = dict.fromkeys(("LUME_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), now)
        ran = program(*args, status=None, env={**clock, "GIT_EDITOR": "true"})
        said = "".join(f"\n    {line}" for line in ran.said.splitlines()[:12])
        self.log.append(
            f"{now[5:16]} {program.__name__} {' '.join(map(str, args))}: {ran.status}{said}"
        )
        return ran

    def put(self, clone, path, text):
        self.log.append(f"put {path}: {text!r}")
        clone.memory.put(path, text)

    # Looking, without lume.

    def journals(self, clone):
        root = clone.memory / "memory"
        names = (str(path.relative_to(root)) for path in sorted(root.rglob("*.md")))
        return [f"memory/{name}" for name in names if RAW.fullmatch(name)]

    def tokens_in(self, clone, path):
        return TOKEN.findall(CHECKPOINT.sub("", clone.memory.read(path)))

    def counts(self, clone):
        return Counter(t for path in self.journals(clone) for t in self.tokens_in(clone, path))

    def visible(self, clone):
        folders = (clone.code / ".git/lume" / name for name in ("queue", "side", "held"))
        waiting = "".join(file.read_text() for folder in folders for file in folder.glob("*"))
        return {*self.counts(clone), *TOKEN.findall(waiting)}

    def is_busy(self, clone):
        paths = (
            clone.memory.git("rev-parse", "--git-path", name).out
            for name in ("MERGE_HEAD", "rebase-merge")
        )
        return any((clone.memory / path.strip()).exists() for path in paths)

    # Steps.

    def sentence(self):
        self.tokens.append(f"tk{len(self.tokens):04}z")
        words = ("".join(self.random.choices(SYLLABLES, k=3)) for _ in range(4))
        return f"We decided on {' '.join(words)} for {self.tokens[-1]}."

    def entry(self, clone):
        return (
            f"\n## {self.now + clone.skew:%H:%M} — Hand {len(self.tokens)}\n\n{self.sentence()}\n"
        )

    def day(self, clone):
        return (self.now + clone.skew - timedelta(hours=3 if self.layout == "lume" else 0)).date()

    def write(self, clone, where=None, ago=timedelta()):
        session = self.random.choice((clone.code.path.name, "shared"))
        args = ("write", f"Entry {len(self.tokens)}", "-m", self.sentence(), "--session", session)
        if self.lume(clone, *args, where=where, ago=ago).status:
            raise Broken("stuck", "write failed")

    def write_late(self, clone):
        self.write(clone, ago=timedelta(days=self.random.choice((1, 2, 8))))

    def append(self, clone):
        day = self.day(clone)
        if self.layout == "lume":
            shard = f"shards/{day}/hand-{clone.code.path.name}"
            name = shard if self.random.random() < 0.7 else day
            self.add(clone, f"memory/daily-journals/{name}.md", self.entry(clone))
        else:
            self.add(clone, f"memory/{day}.md", self.new_text(clone))

    def new_text(self, clone):
        if self.layout == "lume" or self.random.random() < 0.4:
            return self.entry(clone)
        return f"- {self.random.choice(('', '[ ] '))}{self.sentence()}\n"

    def append_to_stream(self, clone):
        self.add(clone, "memory/decisions.md", self.entry(clone))

    def add(self, clone, path, text):
        self.log.append(f"append to {path}: {text!r}")
        clone.memory.append(path, text)

    def tick_a_box(self, clone):
        for path in self.journals(clone):
            head, checkpoint, rest = clone.memory.read(path).rpartition("end-checkpoint -->")
            if "- [ ] " in rest:
                self.put(clone, path, head + checkpoint + rest.replace("- [ ] ", "- [x] ", 1))
                return

    def insert_a_heading(self, clone):
        path, token = self.some_token(clone) if self.layout == "workspace" else (None, None)
        if token:
            head, checkpoint, rest = clone.memory.read(path).rpartition("end-checkpoint -->")
            cut = re.sub(f"(?m)^(?=- .*{token})", f"\n## Part {len(self.log)}\n", rest)
            self.put(clone, path, head + checkpoint + cut)

    def remember_a_copy(self, clone):
        if paths := [path for path in self.journals(clone) if str(self.day(clone)) in path]:
            path = self.random.choice(paths)
            clone.copy = path, clone.memory.read(path)

    def overwrite(self, clone):
        """From a stale copy, or from nothing. What was never committed is beyond anybody's help."""
        if clone.copy is None:
            self.remember_a_copy(clone)
        if clone.copy is None or str(self.day(clone)) not in clone.copy[0]:
            clone.copy = None
            return
        (path, text), clone.copy = clone.copy, None
        if (clone.memory / path).exists():
            committed = set(TOKEN.findall(clone.memory.committed_text()))
            self.let_go |= set(self.tokens_in(clone, path)) - committed
        self.put(clone, path, self.random.choice((text, text, "")) + self.new_text(clone))
        if self.random.random() < 0.3:
            # Whoever skips the hooks and commits a waiver that is still staged has used it.
            staged = clone.memory.git("diff", "--cached", "--", WAIVERS).out
            self.let_go |= {token for token, line in clone.given_up.items() if f"+{line}" in staged}
            self.commit(clone, "--no-verify")

    def commit(self, clone, *options):
        self.git(clone, "add", "-A")
        return self.git(clone, "commit", "-qm", "by hand", *options).status == 0

    def close(self, clone):
        self.lume(clone, "close")

    def compress(self, clone):
        days = sorted(
            {day for path in self.journals(clone) for day in re.findall(r"[\d-]{10}", path)}
        )
        if days:
            self.lume(clone, "compress", self.random.choice(days[-3:]))

    def uncompress(self, clone):
        if days := sorted(path.stem for path in clone.memory.path.glob("memory/**/raw/*.md")):
            self.lume(clone, "compress", self.random.choice(days), "--undo")

    def restore(self, clone):
        self.lume(clone, "restore", *self.random.choice(((), ("--history",))))

    def tidied(self, clone):
        """Whether all is committed, once the person has tried to make it so."""
        self.lume(clone, "restore")
        return clone.memory.is_clean() or self.commit(clone)

    def some_token(self, clone):
        found = [(p, token) for p in self.journals(clone) for token in self.tokens_in(clone, p)]
        return self.random.choice(found) if found else (None, None)

    def stage_an_allowed_edit(self, clone):
        path, token = self.some_token(clone) if self.tidied(clone) else (None, None)
        if token is None:
            return None, None
        head, checkpoint, rest = clone.memory.read(path).rpartition("end-checkpoint -->")
        self.put(clone, path, head + checkpoint + re.sub(f".*{token}.*", "Struck out.", rest))
        self.git(clone, "add", "-A")
        if self.lume(clone, "allow", "--reason", "not so").status:
            # Until the next sync, a rebase may leave a copy of the line in another file.
            self.git(clone, "checkout", "HEAD", "--", path)
            return None, None
        return path, token

    def allow_a_deletion(self, clone):
        _, token = self.stage_an_allowed_edit(clone)
        if token:
            self.let_go.add(token)
            self.commit(clone)

    def give_up_an_allowed_edit(self, clone):
        path, token = self.stage_an_allowed_edit(clone)
        if token:
            self.git(clone, "checkout", "HEAD", "--", path)
            clone.given_up[token] = clone.memory.read(WAIVERS).splitlines()[-1]
            if self.random.random() < 0.5:
                self.commit(clone)

    def revert_an_allowed_edit(self, clone):
        _, token = self.stage_an_allowed_edit(clone)
        if token and self.commit(clone):
            self.allowed[clone.memory.read(WAIVERS).splitlines()[-1]] = token
            self.git(clone, "revert", "--no-edit", "HEAD")

    def go_back(self, repo, target):
        """Whoever goes back to an allowed edit, and not to its revert, has let its text go."""
        text = repo.committed_text(target)
        waived = {token for waiver, token in self.allowed.items() if waiver in text}
        if waived:  # Only journals count, since a summary may still quote it.
            root = f"{target}:memory"
            paths = repo.git("ls-tree", "-r", "--name-only", root).out.split()
            text = "".join(repo.git("show", f"{root}/{p}").out for p in paths if RAW.fullmatch(p))
            self.let_go |= waived.difference(TOKEN.findall(CHECKPOINT.sub("", text)))

    def redact_a_string(self, clone):
        _, token = self.some_token(clone)
        if token:
            self.redact(clone, {token}, "--text", token)

    def redact_an_entry(self, clone):
        path, token = self.some_token(clone) if self.tidied(clone) else (None, None)
        day = re.search(r"[\d-]{10}", path or "")
        if day:
            entries = self.lume(clone, "show", day[0], "--json").json["entries"]
            entry = next(entry for entry in entries if token in entry["body"])
            self.let_go |= self.earlier_tokens(clone, entry["id"])
            self.redact(clone, set(TOKEN.findall(entry["body"])), f"{day[0]}#{entry['id']}")

    def earlier_tokens(self, clone, identity):
        """Whoever redacts an entry also lets go of the lines that an overwrite took from it."""
        git, marker = clone.memory.git, f"<!-- lume id={identity}"
        commits = git("rev-list", "HEAD").out.split()
        files = git("grep", "-lF", marker, *commits, status=None).out.split()
        entries = (entry for file in files for entry in git("show", file).out.split("\n## "))
        return {token for entry in entries if marker in entry for token in TOKEN.findall(entry)}

    def redact(self, clone, tokens, *args):
        self.let_go |= tokens
        if self.lume(clone, "redact", *args, "--rewrite").status == 0:
            self.redacted |= tokens
            self.unpublished |= tokens - self.published() - self.cut

    def published(self):
        return set(TOKEN.findall(self.hub.git("log", "--all", "-p", "-m").out))

    def is_online(self, clone):
        clone.offline_for -= 1
        return clone.offline_for < 0

    def go_offline(self, clone):
        clone.offline_for = self.random.choice((2, 6))

    def sync(self, clone):
        if self.is_online(clone):
            self.lume(clone, "sync")

    def pull(self, clone):
        if self.is_online(clone) and self.tidied(clone):
            self.git(clone, "pull", "-q", "--no-rebase", "--no-edit")
            if self.is_busy(clone):
                self.lume(clone, "sync")
            if self.is_busy(clone):
                self.git(clone, "merge", "--abort")
            if self.random.random() < 0.5:
                self.git(clone, "push", "-q")

    def rebase(self, clone):
        if self.is_online(clone) and self.tidied(clone):
            had_cut = self.cut_commits & self.commits_of(clone.memory, "HEAD")
            self.git(clone, "pull", "-q", "--rebase")
            if self.is_busy(clone):
                self.write(clone)
                self.git(clone, "rebase", "--abort")
            elif had_cut - self.commits_of(clone.memory, "HEAD"):
                self.rebased |= self.commits_of(clone.memory, "HEAD") - self.commits_on_hub()

    def branch(self, clone):
        """Some work on a feature branch, which is then merged, squashed or thrown away."""
        if self.tidied(clone):
            name = f"feature-{len(self.log)}"
            self.git(clone, "switch", "-qc", name, where=clone.code)
            self.work_on(clone, clone.code, name)
            self.git(clone, "switch", "-q", "main", where=clone.code)
            self.finish(clone, name)

    def worktree(self, clone):
        if self.tidied(clone):
            name = f"feature-{len(self.log)}"
            self.git(clone, "worktree", "add", "-qb", name, self.top / name, where=clone.code)
            self.work_on(clone, Scratch(self.top / name), name)
            self.git(clone, "worktree", "remove", "--force", self.top / name, where=clone.code)
            self.finish(clone, name)

    def work_on(self, clone, checkout, name):
        self.write(clone, where=checkout)
        if not self.has_own_branch:
            folder = "memory/daily-journals" if self.layout == "lume" else "memory"
            checkout.put(f"{folder}/shards/{self.day(clone)}/{name}.md", self.entry(clone))
            self.lume(clone, "sync", where=checkout)

    def finish(self, clone, name):
        how = self.random.choice(("--no-edit", "--squash", None))
        if how and self.git(clone, "merge", "-q", how, name, where=clone.code).status:
            self.git(clone, "reset", "-q", "--hard", where=clone.code)
        elif how == "--squash":
            self.git(clone, "commit", "-qm", "squash", where=clone.code)
        self.git(clone, "branch", "-qD", name, where=clone.code)

    def earlier_commit(self, repo, tip):
        """One of the last few, though none from before the memory began."""
        commits = repo.git("rev-list", "--ancestry-path", "-6", f"{self.start}..{tip}").out.split()
        return self.random.choice([*commits[1:], self.start])

    def reset(self, clone):
        """A hard reset, or a rebase that leaves commits out."""
        if not self.tidied(clone):
            return
        target = self.earlier_commit(clone.memory, "HEAD")
        self.go_back(clone.memory, target)
        if self.random.random() < 0.7:
            self.git(clone, "reset", "-q", "--hard", target)
            return
        was_published = clone.memory.head() in self.cut_commits | self.commits_on_hub()
        if self.git(clone, "rebase", "-q", "--onto", target, "HEAD~").status:
            self.git(clone, "rebase", "--abort")
        elif was_published and not self.is_on_hub(clone.memory.head()):
            self.rebased.add(clone.memory.head())

    def is_on_hub(self, commit):
        return commit in self.commits_on_hub()

    def commits_on_hub(self):
        return self.commits_of(self.hub, "--all")

    def commits_of(self, repo, tips):
        return set(repo.git("rev-list", tips).out.split())

    def before_a_cut(self):
        self.cut |= self.published()
        self.cut_commits |= self.commits_on_hub()

    def force_a_push(self, clone):
        """A clone that is behind, or somebody who takes back the last commits."""
        if self.is_guarded or not (self.is_online(clone) and self.tidied(clone)):
            return
        if self.random.random() < 0.5:
            self.lume(clone, "sync")
            self.before_a_cut()
            target = self.earlier_commit(self.hub, self.branch_name)
            self.go_back(self.hub, target)
            self.logged(
                clone, self.hub.git, ("update-ref", f"refs/heads/{self.branch_name}", target)
            )
        else:
            self.before_a_cut()
            unpushed = clone.memory.git("log", "-p", "-m", self.branch_name).out
            held_back = self.unpublished.intersection(TOKEN.findall(unpushed))
            # Whoever skipped the hook would publish what it holds back.
            if not held_back:
                self.git(clone, "push", "-q", "--force", "--no-verify", "origin", self.branch_name)

    def commit_beside_an_append(self, clone):
        """A person commits a note. An agent appends to a journal before that, and during it."""
        paths = [path for path in self.journals(clone) if str(self.day(clone)) in path]
        if not (self.has_framework and paths):
            return
        path = self.random.choice(paths)
        self.add(clone, path, self.new_text(clone))
        self.put(clone, ".git/late", self.new_text(clone))
        self.put(clone, ".git/agent", f"cat .git/late >>{path} && : >.git/late")
        note = f"memory/topics/{len(self.tokens)}.md"
        self.put(clone, note, "A note.\n")
        self.git(clone, "add", note)
        if self.git(clone, "commit", "-qm", "a note", note).status:
            raise Broken("stuck", "an append failed a person's commit")
        self.put(clone, ".git/agent", "")

    def wait(self, clone):
        self.pass_time(hours=self.random.choice((5, 14, 14, 24, 24, 50, 170)))

    # The end.

    def settle(self):
        """Only syncs and closes. Nothing is left to a person but what looks like a purge."""
        self.log.append("--- the end")
        self.pass_time(days=3)
        for clone in self.clones:
            clone.skew = timedelta()
        for commands in (
            ("sync",),
            ("sync", "close", "sync"),
            ("sync", "close", "sync"),
            ("sync",),
        ):
            for clone in self.clones:
                for command in commands:
                    ran = self.lume(clone, command)
                    if ran.status and "--rejoin" in ran.err and self.looks_purged():
                        self.left_to_a_person["rejoined"] += 1
                        ran = self.lume(clone, "sync", "--rejoin")
                    if ran.status:
                        raise Broken("stuck", f"{command}: {ran.err}")

    def looks_purged(self):
        return self.cut and any(map(self.is_on_hub, self.rebased))

    def held(self, pattern):
        """The tokens in such files as wait for a person."""
        files = (f for one in self.clones for f in one.code.path.glob(f".git/lume/held/{pattern}"))
        return {token for file in files for token in TOKEN.findall(file.read_text())}

    def check(self):
        first = self.clones[0]
        tips = {self.hub.refs()[self.branch_name], *(one.memory.head() for one in self.clones)}
        if len(tips) > 1 or not all(clone.memory.is_clean() for clone in self.clones):
            raise Broken("stuck", "the clones do not come to rest")
        counts = self.counts(first)
        absent = {t for t in self.tokens if not counts[t] and t not in self.let_go}
        lookalikes = absent & self.held("like-*")  # Lines that were added to a redacted entry.
        purged = absent & self.held("*-history.md") if self.looks_purged() else set()
        if lost := absent - lookalikes - purged:
            raise Broken("lost", sorted(lost))
        self.left_to_a_person.update(lookalikes=len(lookalikes), purged=len(purged))
        if doubled := [token for token, count in counts.items() if count > 1]:
            raise Broken("doubled", doubled)
        if returned := self.redacted.intersection(TOKEN.findall(first.memory.committed_text())):
            raise Broken("returned", sorted(returned))
        if leaked := self.unpublished & self.published():
            raise Broken("returned", f"{sorted(leaked)} was published after its redaction")
        if self.lume(first, "verify").status:
            raise Broken("red", "verify fails")
