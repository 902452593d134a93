"""Search by meaning: the embedding model, and its vectors, cached by model and content."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from lume_git.errors import ModelError
from lume_git.recall.search.database import Index, Scope, with_database
from lume_git.recall.search.items import SearchItem
from lume_git.repo.repository import Repo
from lume_git.shipped import how_to_add
from lume_git.text.encoding import digest
from lume_git.text.markdown import one_line

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "multilingual"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
INSTALL = f"{how_to_add('embeddings')}, or run `git config --unset lume.embeddings`"
SECONDS = 60.0  # Of embedding in one search. The next search goes on from there.
_FILE = "vectors-1.db"
_MOST_CHUNKS, _BATCH = 40, 32
_CHUNK, _MULTILINGUAL_CHUNK = 800, 300  # In characters. The latter reads only 128 tokens.
_ONNX = ("onnx/model.onnx", "model.onnx")
_ONNX_FILES = (*_ONNX, "config.json", "tokenizer*.json", "special_tokens_map.json")


def chosen_model(repo: Repo) -> str | None:
    name = repo.setting("embeddings") or "false"
    if name.lower() in ("false", "no", "off", "0"):
        return None
    return DEFAULT_MODEL if name.lower() in ("true", "yes", "on", "1") else name


class Embedder:
    """The multilingual model, one of fastembed's, or an ONNX one from a folder or Hugging Face."""

    def __init__(self, name: str) -> None:
        try:
            from fastembed import TextEmbedding  # An optional extra.
        except ImportError:
            raise ModelError("lume.embeddings is set, but fastembed is missing", INSTALL) from None
        try:
            self._model, revision = _load(TextEmbedding, name)
            probe = self.query("probe")
        except Exception as error:  # The hub, ONNX and the tokenizer each raise kinds of their own.
            raise ModelError(
                f"the embedding model {name} cannot be loaded ({one_line(str(error))[:160]})",
                "check `git config lume.embeddings` and the network",
            ) from None
        self._chunk = _MULTILINGUAL_CHUNK if name == MULTILINGUAL else _CHUNK
        self.width = len(probe)
        self.key = digest(name, revision, str(self.width))

    def query(self, text: str) -> "NDArray[Any]":
        return _unit(next(iter(self._model.query_embed(text))))

    def vectors_of(self, items: Mapping[str, SearchItem]) -> dict[str, bytes]:
        """A vector for each stretch of an item, since a model reads only so far."""
        chunks = [
            (content, f"{item.title}: {item.text[start : start + self._chunk + 100]}")
            for content, item in items.items()
            for start in range(0, max(1, len(item.text) - 100), self._chunk)[:_MOST_CHUNKS]
        ]
        chunks.sort(key=lambda chunk: len(chunk[1]))  # A batch is padded to its longest text.
        vectors = self._model.passage_embed([text for _, text in chunks], batch_size=16)
        found = dict.fromkeys(items, b"")
        for (content, _), vector in zip(chunks, vectors, strict=True):
            found[content] += _unit(vector).astype("<f2").tobytes()
        return found


@lru_cache(maxsize=1)
def embedder(name: str) -> Embedder:
    """Loaded once, for a server or a batch."""
    return Embedder(name)


def similarities(
    repo: Repo,
    model: Embedder,
    index: Index,
    scope: Scope,
    queries: Sequence[str],
    progress: Callable[[str], None],
) -> tuple[list[dict[int, float]], int]:
    """Each item's cosine to each of `queries`, and how many items have no vector yet."""
    import numpy  # An optional extra.

    contents = index.contents(scope)

    def stored(db: sqlite3.Connection) -> dict[str, bytes]:
        db.execute(
            "CREATE TABLE IF NOT EXISTS vectors (model, content, data, UNIQUE (model, content))"
        )
        rows = db.execute("SELECT content, data FROM vectors WHERE model = ?", (model.key,))
        known = {key: data for key, data in rows if data and len(data) % (2 * model.width) == 0}
        missing = list({key: n for n, key in contents.items() if key not in known}.values())
        deadline = time.monotonic() + SECONDS
        for start in range(0, len(missing), _BATCH):
            if start and time.monotonic() > deadline:
                break
            progress(f"Embedding: {start:,} of {len(missing):,}")
            items = index.items(missing[start : start + _BATCH])
            made = model.vectors_of({contents[number]: item for number, item in items.items()})
            with db:
                new = ((model.key, key, data) for key, data in made.items())
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", new)
            known.update(made)
        return known

    known = with_database(repo, _FILE, stored)
    blobs = {number: known[key] for number, key in contents.items() if key in known}
    if not blobs:
        return [{} for _ in queries], len(contents)
    matrix = numpy.frombuffer(b"".join(blobs.values()), "<f2").reshape(-1, model.width)
    counts = numpy.array([len(blob) // (2 * model.width) for blob in blobs.values()])
    found = []
    for query in queries:
        cosines = numpy.einsum("ij,j->i", matrix, model.query(query), dtype="f4")
        best = numpy.maximum.reduceat(cosines, counts.cumsum() - counts)
        found.append(dict(zip(blobs, best.tolist(), strict=True)))
    return found, len(contents) - len(blobs)


def _unit(vector: "NDArray[Any]") -> "NDArray[Any]":
    unit: NDArray[Any] = vector / (float(vector @ vector) ** 0.5 or 1.0)
    return unit.astype("f4")


def models_folder() -> str:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("FASTEMBED_CACHE_PATH") or os.path.join(caches, "lume-git", "models")


def _load(library: Any, name: str) -> tuple[Any, str]:
    """The model, and what tells it from another of the same name."""

    from fastembed.common.model_description import ModelSource, PoolingType

    cache = models_folder()
    if name == MULTILINGUAL:
        from lume_git.recall.search.multilingual import FILES, SentenceEncoder  # An optional extra.

        folder = model_folder(MULTILINGUAL_MODEL, cache, FILES)
        return SentenceEncoder(folder), os.path.basename(folder)
    listed = {model["model"].lower() for model in library.list_supported_models()}
    if name.lower() in listed:
        return library(name, cache_dir=cache), ""
    folder = model_folder(name, cache)
    file = next((file for file in _ONNX if os.path.isfile(os.path.join(folder, file))), None)
    if file is None:
        raise ValueError(f"it has no {_ONNX[0]}")
    with open(os.path.join(folder, file), "rb") as weights:
        size = weights.seek(0, os.SEEK_END)
        weights.seek(size // 2)
        revision = digest(str(size), weights.read(4096).hex())
    alias = f"lume/{digest(folder, revision)}"
    if alias not in listed:
        with open(os.path.join(folder, "config.json"), "rb") as config:
            width = json.load(config)["hidden_size"]
        library.add_custom_model(alias, PoolingType.MEAN, True, ModelSource(hf=name), width, file)
    return library(alias, cache_dir=cache, specific_model_path=folder), revision


def model_folder(name: str, cache: str, files: Sequence[str] = _ONNX_FILES) -> str:
    """The network is asked only for a model that is not here yet."""
    from huggingface_hub import snapshot_download  # An optional extra.

    if name.startswith(("/", "~")):
        return os.path.expanduser(name)
    download = partial(snapshot_download, name, cache_dir=cache, allow_patterns=list(files))
    with suppress(OSError):
        folder = download(local_files_only=True)
        # A download that was cut short leaves the folder without its largest file, the weights.
        if any(os.path.isfile(os.path.join(folder, one)) for one in (*_ONNX, "model.safetensors")):
            return folder
    return download()
