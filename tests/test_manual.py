"""The manual's transcripts are what lume prints, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from scratch import Scratch

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", TOP / "CHANGELOG.md", *sorted(TOP.glob("docs/*.md"))]
END = "\f"


def transcript(page):
    """Each command of the page's console blocks, with the lines that are shown after it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", (TOP / page).read_text())
    steps = re.split(r"(?m)^\$ ", "".join(blocks))[1:]
    return [(command, shown) for command, *shown in map(str.splitlines, steps)]


def follow(page, folder):
    """Type the commands into one shell, and say which of them failed."""
    steps = transcript(page)
    script = "".join(f"{{ {command}; }} 2>&1; printf '{END}%s{END}' $?\n" for command, _ in steps)
    results = folder.run("bash", "-c", script).out.split(END)
    failed = []
    for (command, shown), out, status in zip(steps, results[:-1:2], results[1::2], strict=True):
        printed = iter(out.splitlines())
        for line in filter(lambda line: line != "…", shown):
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert any(re.fullmatch(pattern, row) for row in printed), f"{command}:\n{line}\n{out}"
        if status != "0":
            failed.append(command)
    return failed


def test_the_walkthrough_can_be_followed(tmp_path):
    assert follow("docs/walkthrough.md", Scratch(tmp_path)) == ['git commit -am "Tidy up"']
    laptop = Scratch(tmp_path / "lume-tour/laptop")
    assert "Postgres" not in laptop.lume("boot", env={"LUME_NOW": "2026-04-13T09:00Z"}).out


def test_the_readme_shows_a_real_refusal(repo):
    assert follow("README.md", repo) == ['git commit -am "Tidy up"']
    assert repo.titles() == ["Fresh start", "Queue choice"]


def test_the_page_on_curation_can_be_followed(repo):
    assert follow("docs/curation.md", repo) == []


def test_the_readmes_set_ups_run(tmp_path, home, no_real_timers):
    _, personal, team, openclaw, ci = re.findall(r"(?ms)^```sh\n(.*?)^```", PAGES[0].read_text())
    server = Scratch.create(tmp_path / "server.git", "--bare")
    code, workspace = (Scratch.create(home / name) for name in ("code", ".openclaw/workspace"))
    code.commit({"app.py": "print()\n"})
    code.git("remote", "add", "origin", server.path)
    code.run("sh", "-ec", team)
    assert list(server.refs()) == ["lume/memory"]
    workspace.commit({"memory/2026-04-10.md": "- Chose Postgres.\n"})
    workspace.commit({"memory/2026-04-10.md": "- Lunch.\n"})
    assert "memory/2026-04-10.md" in Scratch(home).run("sh", "-ec", openclaw).out
    Scratch(home).put(".claude/projects/shop/empty.jsonl", "")
    Scratch(home).run("sh", "-ec", personal)
    assert "lume" in (home / ".claude/settings.json").read_text()
    memory = Scratch(home / "memory")
    memory.run("sh", "-ec", ci.replace("/srv/memory.git", str(server.path)))
    assert "verify" in memory.committed_text() and "lume-check" in memory.committed_text()
    assert (server / "hooks/pre-receive").is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
