import os
import runpy
import sys
from pathlib import Path

import pytest
import tomlkit
from scratch import Scratch

PROJECT = Path(__file__).parents[2]


@pytest.mark.long
def test_the_main_job_runs_from_the_wheel(tmp_path, monkeypatch):
    outside, venv = Scratch(tmp_path), tmp_path / "venv"
    outside.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, PROJECT)
    outside.run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    outside.run(*pip, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed. A path added this way does not bring the checkout with it.
    (site,) = venv.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(str(Path(tomlkit.__file__).parents[1]))
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    assert str(site) in outside.run("python", "-c", "import lume_git; print(lume_git.__file__)").out
    said = outside.run("sh", PROJECT / "examples/demo.sh").said
    for words in ("append-only", "by=extractive", "## Week of", "Nothing was lost"):
        assert words in said
    repo = Scratch.create(tmp_path / "repo")
    repo.git("lume", "init")
    repo.git("lume", "write", "Title", "-m", "Body.", env={"LUME_NOW": "2026-04-10T12:00:00Z"})
    assert "<summary>" in repo.git("lume", "close-day", "2026-04-10", "--show-prompt").out
    for folder in ("hooks", "prompts"):  # The first holds OpenClaw's plugin too.
        outside.run("diff", "-r", PROJECT / folder, site / "lume_git/data" / folder)
    assert (venv / "share/man/man1/git-lume.1").is_file()


def test_the_reference_and_the_man_page_match_the_parsers():
    generate = runpy.run_path(str(PROJECT / "docs/generate.py"))
    assert (PROJECT / "docs/commands.md").read_text() == generate["reference"](), "run `make docs`"
    words = set((PROJECT / "docs/git-lume.1").read_text().split())
    flags = {word for word in generate["man_page"]().split() if word.startswith(r"[\-\-")}
    assert flags and flags <= words, "run `make docs`"
