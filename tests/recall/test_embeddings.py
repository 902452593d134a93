import os
import shutil
import sys
from pathlib import Path

import pytest

from lume_git.health import recall as health
from lume_git.recall.search import vectors
from lume_git.recall.search.multilingual import FILES, SentenceEncoder
from lume_git.repo.days import Days

CACHE = Path(__file__).parents[2] / ".tools/models"


@pytest.fixture
def model(repo, monkeypatch):
    """The real model's folder. Only a download that fails is a reason to skip."""
    import fastembed  # noqa: F401

    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(CACHE))
    try:
        folder = vectors.model_folder(vectors.DEFAULT_MODEL, str(CACHE))
    except Exception as error:
        pytest.skip(f"{vectors.DEFAULT_MODEL} cannot be downloaded: {error}")
    repo.git("config", "lume.embeddings", vectors.DEFAULT_MODEL)
    return Path(folder)


@pytest.fixture
def embedded(monkeypatch):
    """The titles of what the real model has been given."""
    titles, real = [], vectors.Embedder.vectors_of

    def vectors_of(self, items):
        titles.extend(item.title for item in items.values())
        return real(self, items)

    monkeypatch.setattr(vectors.Embedder, "vectors_of", vectors_of)
    return titles


@pytest.fixture
def paths(memory):
    return [
        memory.entry("2026-04-01", "Vet", "The puppy got his rabies shot."),
        memory.entry("2026-04-02", "Tax", "Filed the quarterly return."),
        memory.entry(
            "2026-04-03",
            "Long",
            "Sorted the mail. " * 150 + "Booked flights to Lisbon, and a hotel. " * 12,
        ),
    ]


@pytest.mark.long
def test_meaning_finds_what_no_keyword_does(repo, memory, paths, model):
    found = repo.lume("search", "dog vaccination", "--json").json
    assert found["mode"] == "hybrid" and found["hits"][0]["title"] == "Vet"
    assert 0 < found["hits"][0]["relevance"] < 0.8
    assert memory.titles("travel plans for Portugal")[0] == "Long"
    assert "Vet" not in memory.titles("dog vaccination", "--since", "2026-04-02")
    repo.git("config", "lume.embeddings", "false")
    assert memory.hits("dog vaccination") == []


def test_vectors_are_kept_by_content_and_by_model(repo, memory, paths, model, embedded, tmp_path):
    memory.hits("dog")
    assert sorted(embedded) == ["Long", "Tax", "Vet"]
    embedded.clear()
    os.utime(repo / paths[0])
    (repo / paths[1]).rename(repo / paths[1].replace(".md", "-tax.md"))
    memory.entry("2026-04-01 10:00", "New", "Bought milk.")
    memory.hits("dog")
    assert embedded == ["New"]
    shutil.copytree(model, tmp_path / "other")
    repo.git("config", "lume.embeddings", tmp_path / "other")
    assert memory.titles("dog")[0] == "Vet" and len(embedded) == 5


def downloaded(name):
    try:
        return vectors.model_folder(name, str(CACHE), FILES)
    except Exception as error:
        pytest.skip(f"{name} cannot be downloaded: {error}")


@pytest.mark.long
def test_the_multilingual_model_finds_across_languages(repo, memory, paths, monkeypatch):
    downloaded(vectors.MULTILINGUAL_MODEL)
    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(CACHE))
    repo.git("config", "lume.embeddings", "multilingual")
    assert memory.titles("прививка собаке")[0] == "Vet"
    assert memory.titles("去葡萄牙的机票")[0] == "Long"
    assert memory.titles("Steuererklärung")[0] == "Tax"


def test_the_encoder_agrees_with_onnx_on_a_model_that_both_can_run(model):
    encoder = SentenceEncoder(downloaded("sentence-transformers/all-MiniLM-L6-v2"))
    text = "We moved the nightly export to the replica, and the timeouts stopped."
    [ours], theirs = encoder.query_embed(text), vectors.embedder(vectors.DEFAULT_MODEL).query(text)
    assert ours @ theirs / (ours @ ours) ** 0.5 > 0.9999


def test_a_missing_model_is_announced_and_keywords_go_on(repo, paths, tmp_path):
    repo.git("config", "lume.embeddings", tmp_path / "nowhere")
    ran = repo.lume("search", "puppy", "--json")
    assert ran.json["mode"] == "keyword" and ran.json["hits"]
    assert "keywords only" in ran.err and "nowhere" in ran.err
    opened = repo.open()
    assert [problem.check for problem in health.thorough(opened, Days(opened))] == ["embeddings"]


def test_a_missing_extra_is_announced(repo, paths, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    repo.git("config", "lume.embeddings", "some/model")
    ran = repo.lume("search", "puppy")
    assert "Vet" in ran.out and "'.[embeddings]'" in ran.err
    opened = repo.open()
    assert [problem.check for problem in health.quick(opened, Days(opened))] == ["embeddings"]
