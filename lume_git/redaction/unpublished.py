"""Telling what a remote has of a redaction's text from what only this clone's commits hold."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from lume_git.git.objects import TooLarge
from lume_git.git.trees import Blob, Commit, list_tree
from lume_git.journal.entries import Entry
from lume_git.journal.fingerprints import changed_parts, entry_hashes, line_hashes
from lume_git.journal.layouts import Place
from lume_git.journal.redaction import entry_mark, line_mark, scrubbed, string_marks
from lume_git.journal.redactor import Redactor
from lume_git.journal.waivers import WAIVERS_FILE, Waiver
from lume_git.redaction.new_names import new_names, with_new_names
from lume_git.redaction.target import Target
from lume_git.repo.redactions import (
    accepted_tips,
    message_marks,
    message_of,
    published_tips,
    unpushed_commits,
    written_by,
)
from lume_git.repo.repository import Repo
from lume_git.repo.version import Version, earlier_versions
from lume_git.text.encoding import decode

File = tuple[str, Blob]  # A path, with one of the contents that it has had.


class Unpublished:
    """The commits of HEAD that no remote has, as they are when this is made."""

    def __init__(self, repo: Repo, target: Target) -> None:
        git = repo.git
        self._repo, self.target = repo, target
        self.commits = unpushed_commits(git, "HEAD")
        parents = {parent for commit in self.commits for parent in commit.parents}
        ours = {commit.id for commit in self.commits}
        # The published commits that these stand on. After a reset, the remote has later ones too.
        tracked = git.text("rev-parse", f"--glob=refs/remotes/*/{repo.branch_name}").split()
        bases = parents - ours if ours else {git.commit_named("HEAD")}
        self.bases = sorted(bases.union(tracked, accepted_tips(git)))
        self._published: dict[str, list[Entry]] = {}  # By unit.
        self._redactor = Redactor([Waiver(datetime.now(), "", "", redaction=target.record)])
        self.cleaned: dict[File, str] = {}  # The files with unpublished text, each without it.
        files = {file for commit in self.commits for file in written_by(commit)}
        self._others = {file for file in files if not repo.layout.place_of_text(file[0])}
        self._texts_in_folder = set(filter(self._is_text_in_folder, self._others))
        for file in files:
            self._clean(file)
        published = {path for base in self.bases for path in list_tree(git, base)}
        self.names = new_names(repo.layout, target.needles, {path for path, _ in files}, published)
        self.misnamed = {file for file in files if self.new_path(file[0]) != file[0]}

    def holders(self) -> list[Commit]:
        """The commits that bring the text in, by a file, by its name or by their message."""
        files = self.misnamed.union(self.cleaned)
        return [c for c in self.commits if files & written_by(c) or self.message_marks(c)]

    def other_files(self) -> list[str]:
        """The paths of those cleaned files that are not the memory's, but stand in its folder."""
        return sorted({path for path, _ in self._others.intersection(self.cleaned)})

    def elsewhere(self) -> set[str]:
        """The paths of the files that hold the text, and are not lume's to change."""
        found = set()
        for file in self._others - self._texts_in_folder:
            path, text = file[0], self._text_unless_large(file)
            if self.target.rewrite(Place("note", path), path, text) != text:
                found.add(path)
        return found

    def message_marks(self, commit: Commit) -> set[str]:
        return marks_in_message(self._repo, commit.id, self.target)

    def new_path(self, path: str) -> str:
        is_memory = self.names and self._repo.layout.place_of_text(path)
        return with_new_names(path, self.names) if is_memory else path

    def text(self, file: File) -> str:
        return decode(self._repo.git.read(file[1].id) or b"")

    def published_hashes(self, paths: Iterable[str]) -> set[str]:
        """The hashes that anyone could work out from what a remote has of these files."""
        record, found = self.target.record, set[str]()
        for path in set(paths):
            place = self._repo.layout.place_of_text(path)
            if place is None:
                continue
            for entry in self._published_entries(path, place):
                found.update(entry_hashes(place.unit, entry))
                for line in entry.lines:
                    found.update(line_hashes(path, place, entry, line))
                found.update(map(line_mark, (*entry.lines, *entry.text.split("\n"))))
                found.update(string_marks(record.found_in(entry.text)))
        tips = published_tips(self._repo.git)
        if not record.entry and is_in_history(self._repo, self.target, tips):
            found.update(record.strings)
        return found

    def _text_unless_large(self, file: File) -> str:
        path, blob = file
        try:
            return Version(self._repo.git, self._repo.layout, None, {path: blob}).text(path) or ""
        except TooLarge:
            return ""

    def _is_text_in_folder(self, file: File) -> bool:
        text = self._text_unless_large(file) if self._repo.layout.is_in_own_folder(file[0]) else ""
        return bool(text) and "\0" not in text

    def _clean(self, file: File) -> None:
        path = file[0]
        place = redactable(self._repo, path)
        if file in self._texts_in_folder:  # A sync may push that too.
            place = Place("note", path)
        if place is None:
            return
        old = self.text(file)
        new = self.target.rewrite(place, path, old)
        if place.unit == self.target.record.day:
            new = self._redactor.file(place, new)  # The entry's other versions.
        if new == old:
            return
        # What a remote has stays until the redaction's own commit, whose waiver covers it.
        entries = self._published_entries(path, place)
        published = {line.rstrip() for entry in entries for line in entry.text.split("\n")}
        published.update(line for entry in entries for line in entry.lines)
        end = 0
        for was, now in changed_parts(place, old, new):
            start, kept = new.index(now.text, end), _with_published_lines(was, now, published)
            new, end = new[:start] + kept + new[start + len(now.text) :], start + len(kept)
        if new != old:
            self.cleaned[file] = new

    def _published_entries(self, path: str, place: Place) -> list[Entry]:
        """The file's entries on a remote. For a journal, also those that its day has lost."""
        if place.unit not in self._published:
            found = self._published[place.unit] = []
            for base in self.bases:
                version = Version(self._repo.git, self._repo.layout, base)
                if place.day:
                    files = version.unit(place.unit).values()
                    found += [entry for document in files for entry in document.parts]
                    found += earlier_versions(version, place.unit).entries
                else:
                    found += place.parse(version.text(path) or "").parts
        return self._published[place.unit]


def redactable(repo: Repo, path: str) -> Place | None:
    """The place of a file that a redaction may change."""
    place = repo.layout.place_of_text(path)
    return place if place and place.kind != "policy" and place.unit != WAIVERS_FILE else None


def marks_in_message(repo: Repo, name: str, target: Target) -> set[str]:
    """The marks of the lines that hold the text in the message of a commit or a tag."""
    old = message_of(repo.git, name)
    new = scrubbed(old, target.needles)
    lines = set(old.split("\n")) - set(new.split("\n")) - {""}
    # A later entry may have a redacted one's title. A redacted string may stand in no message.
    if target.record.entry:
        return message_marks(repo.git, name, lines)
    return set(map(line_mark, lines))


def changed_places(repo: Repo, path: str, old: str, new: str) -> set[str]:
    """The marks of the lines and entries of one file that held the text."""
    place = repo.layout.place_of_text(path)
    if place is None or place.kind == "generated":
        return set()
    marks = set(map(line_mark, set(old.split("\n")) - set(new.split("\n"))))
    if place.kind in ("day", "shard", "stream"):
        marks.update(entry_mark(place.unit, was) for was, _ in changed_parts(place, old, new))
    return marks


def is_in_history(repo: Repo, target: Target, tips: Sequence[str] = ("HEAD",)) -> bool:
    if not (tips and target.needles):
        return False
    search = ("log", "-1", "--format=%H", "--no-show-signature", f"-S{target.needles[0]}")
    return bool(repo.git.maybe(*search, *tips, "--", *repo.layout.pathspecs))


def _with_published_lines(old: Entry, new: Entry, published: set[str]) -> str:
    before, after = old.text.split("\n"), new.text.split("\n")
    if published.issuperset(set(old.lines) - set(new.lines)):
        return old.text
    if len(before) != len(after):
        return new.text
    pairs = zip(before, after, strict=True)
    return "\n".join(was if was.rstrip() in published else now for was, now in pairs)
