"""Words in any script: splitting, counting, stemming and guessing the language."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache

from lume_git.text.stop_words import STOP_WORDS

_KANA = "\u3041-\u30fa\u30fc-\u30ff"
_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\uac00-\ud7a3"
_THAI_AND_KIN = "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3"
# Korean has spaces, but glues particles to its words, so pairs find more there too.
_PAIRED = _KANA + _HAN + _HANGUL + _THAI_AND_KIN
# Python's \w leaves out vowel signs and accents, which would cut Hindi or Arabic words apart.
_MARKS = (
    "\u0300-\u036f\u05b0-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"
    "\u0900-\u0963\u0966-\u0df3"
)
LETTER = rf"(?:[^\W_{_PAIRED}]|[{_MARKS}])"

# Patterns stay strings until needed: wide ranges take milliseconds to compile.
_ASCII_WORD = r"[a-z0-9]+(?:'[a-z]+)?"
_WORD = rf"([{_PAIRED}]+)|({LETTER}+(?:'[a-z]+)?)"
_UNSEEN = "[\u00ad\u200d\u2060\ufe00-\ufe0f]"  # Soft hyphens and the like, inside a word.
_COUNTED = rf"[{_KANA}{_HAN}]|[{_THAI_AND_KIN}]{{1,5}}"

_SCRIPTS = (
    ("\u0370", "\u03ff", "el"),
    ("\u0400", "\u052f", "ru"),
    ("\u0530", "\u058f", "hy"),
    ("\u0590", "\u05ff", "he"),
    ("\u0600", "\u06ff", "ar"),
    ("\u0900", "\u097f", "hi"),
    ("\u0b80", "\u0bff", "ta"),
    ("\u0e00", "\u0e7f", "th"),
    ("\u3040", "\u30ff", "ja"),
    ("\u3400", "\u9fff", "zh"),
    ("\uac00", "\ud7a3", "ko"),
)


def words(text: str) -> list[str]:
    """The words of `text`, case-folded; Chinese, Japanese, Korean and Thai as character pairs."""
    text = text.replace("—", " ")  # Every heading has one, and ASCII is far quicker to split.
    if text.isascii():
        return re.findall(_ASCII_WORD, text.lower())
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("ё", "е")
    folded = re.sub(_UNSEEN, "", folded)
    found: list[str] = []
    for run, word in re.findall(_WORD, folded):
        found += [word] if word else [run[i : i + 2] for i in range(max(1, len(run) - 1))]
    return found


def is_paired(word: str) -> bool:
    """Whether a result of `words` is from a script that it splits into pairs."""
    return not word.isascii() and re.match(f"[{_PAIRED}]", word) is not None


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order: what to index, match and compare."""
    return [stem(word) for word in words(text) if not is_stop_word(word)]


def is_stop_word(word: str, language: str = "en") -> bool:
    """Whether a result of `words` is only grammar, in `language` or in its script's language."""
    return word in stop_words(language)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The stem of a result of `words`. Its script picks the stemmer, so that a query and a text
    agree even if both are too short to show their language. Latin letters count as English."""
    return _stemmer(_script(word[:1]) or "en")(word)


def length(text: str) -> int:
    """The length in words. A Chinese or Japanese character counts as one, punctuation as none."""
    characters = 0
    if not text.isascii():
        text, characters = re.subn(_COUNTED, " ", text)
    return characters + sum(1 for word in text.split() if any(map(str.isalnum, word)))


def guess_language(text: str) -> str:
    """A two-letter code, from the script and the small words of the start of `text`; else `en`."""
    sample = words(text[:4000])
    scripts = Counter(_script(word[0]) for word in sample if not word.isdigit())
    if scripts["ja"] * 5 > scripts["zh"]:
        scripts["ja"] += scripts.pop("zh", 0)
    latin = scripts.pop("", 0)
    # Technical writing in any language is full of English names.
    if scripts and scripts.total() * 2 >= latin:
        return scripts.most_common(1)[0][0]
    votes = {code: sum(word in _listed(code) for word in sample) for code in STOP_WORDS}
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] > votes["en"] + 1 else "en"


def _script(character: str) -> str:
    if character < "\u0370":
        return ""
    return next((code for first, last, code in _SCRIPTS if first <= character <= last), "")


@cache
def _listed(language: str) -> frozenset[str]:
    return frozenset(STOP_WORDS.get(language, "").split())


@cache
def stop_words(language: str) -> frozenset[str]:
    return _listed("en").union(_listed(language), *(_listed(code) for _, _, code in _SCRIPTS))


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import Stemmer  # Too slow for `write`.

    try:
        stemmer = Stemmer.Stemmer(language, 0)
    except (KeyError, UnicodeError):
        return str
    # A stemmer works in one buffer, and the MCP server calls from several threads.
    lock = threading.Lock()

    def stem_word(word: str) -> str:
        with lock:
            return str(stemmer.stemWord(word))

    return stem_word
