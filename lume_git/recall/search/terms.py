"""Text as the index holds it. A change here needs a new `database.FILE`."""

import re
from functools import lru_cache
from unicodedata import combining, normalize

from lume_git.text.words import is_paired, stem, words

# A question says "when did we buy", and the journal "bought". No stemmer joins those.
_IRREGULAR = """
    become became|begin began begun|break broke broken|bring brought|build built|buy bought
    catch caught|child children|choose chose chosen|come came|draw drew drawn|drink drank
    drive drove driven|eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found
    fly flew flown|foot feet|forget forgot forgotten|freeze froze frozen|get got gotten
    give gave given|go went gone goes|grow grew grown|hang hung|hear heard|hide hid hidden
    hold held|index indices|keep kept|know knew known|lead led|learn learnt|lose lost|make made
    man men|mean meant|meet met|mouse mice|pay paid|person people|rebuild rebuilt
    rewrite rewrote rewritten|ride rode ridden|run ran|say said|see saw seen|sell sold|send sent
    shoot shot|show shown|sing sang sung|sit sat|sleep slept|speak spoke spoken|spend spent
    stand stood|steal stole stolen|stick stuck|swim swam|take took taken|teach taught|tell told
    think thought|throw threw thrown|understand understood|wake woke woken|wear wore worn
    win won|woman women|write wrote written
"""
_BASE = {
    form: forms[0]
    for forms in map(str.split, _IRREGULAR.replace("\n", "|").split("|"))
    for form in forms[1:]
}
_LONGEST = 64
_MOST_CHUNKS = 1 << 17
# Letters that Unicode does not take apart, as they are typed without their keys.
_PLAIN = str.maketrans("łđðıøħ", "lddioh") | str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})
_EMOJI = "[\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
_HEBREW_PREFIXES = "ובהלמשכ"


@lru_cache(maxsize=1 << 16)
def term(word: str) -> str:
    """The form under which a result of `words` is indexed."""
    if not word.isascii():
        if is_paired(word):
            return word
        if word[0] < "\u0370" or "\u05d0" <= word[0] <= "\u05ea":
            word = _unaccented(word).translate(_PLAIN)
    return stem(_BASE.get(word, word)[:_LONGEST]).replace("'", "") or word


def indexed(text: str) -> str:
    """Every term, small words too, with a space on each side. Scripts that come in pairs also
    give each character by itself, since many of their words are one character long."""
    return " " + "".join(map(_CHUNKS.__getitem__, text.split()))


class _Chunks(dict[str, str]):
    """Most of what stands between two spaces has been seen before.

    Indexing looks up millions, for which `lru_cache` takes twice as long.
    """

    def __missing__(self, chunk: str) -> str:
        if len(self) > _MOST_CHUNKS:
            self.clear()
        terms = self[chunk] = _indexed_chunk(chunk)
        return terms


_CHUNKS = _Chunks()


def _indexed_chunk(chunk: str) -> str:
    bare = chunk.rstrip(".,:;")
    if bare.isascii() and bare.isalpha() and bare[1:].islower():  # As most are: one plain word.
        return f"{term(bare.lower())} "
    found = words(chunk)
    terms = list(map(term, found))
    if not chunk.isascii():
        pairs = [word for word in found if len(word) == 2 and is_paired(word)]
        for pair, after in zip(pairs, [*pairs[1:], ""], strict=False):
            terms += pair[0] if after.startswith(pair[1]) else pair
    return "".join(f"{one} " for one in terms + other_terms(chunk))


def other_terms(text: str) -> list[str]:
    """What a split into words hides: C++, the parts of getUserId and l'avion, e-mail as one word,
    emoji, and a Hebrew word without its prefix."""
    found = []
    for chunk in text.replace("’", "'").split():
        if "++" in chunk or "#" in chunk:
            named = re.findall(r"(?ai)\b([a-z])(\+\+|#)(?![a-z])", chunk)
            found += [letter + ("sharp" if sign == "#" else "pp") for letter, sign in named]
        if "'" in chunk:
            found += re.findall(r"(?<=\w')[a-zA-Z]\w{2,}", chunk)
        if "-" in chunk:
            found += map("".join, re.findall(r"\b([^\W\d_]+)-([^\W\d_]+)\b", chunk))
        if not chunk[1:].islower():
            for name in re.findall(r"(?a)(?<![A-Za-z])[A-Za-z]{4,40}(?![A-Za-z])", chunk):
                parts = parts_of(name)
                found += [part for part in parts if len(part) > 1] if parts[1:] else []
    terms = list(map(term, words(" ".join(found))))
    if not text.isascii():
        terms += re.findall(_EMOJI, text)
        if re.search("[\u05d0-\u05ea]", text):
            hebrew = (term(word) for word in words(text) if word[0] in _HEBREW_PREFIXES)
            terms += [word[1:] for word in hebrew if len(word) > 3]
    return terms


def parts_of(name: str) -> list[str]:
    """getHTTPServer as get, HTTP and Server."""
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)


def _unaccented(word: str) -> str:
    return "".join(letter for letter in normalize("NFD", word) if not combining(letter)) or word
