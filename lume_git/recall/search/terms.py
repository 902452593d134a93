"""Text as the index holds it. A change here needs a new `database.FILE`."""

from functools import lru_cache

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


@lru_cache(maxsize=1 << 16)
def term(word: str) -> str:
    """What a result of `words` is found by."""
    if not word.isascii():
        if is_paired(word):
            return word
        if word[0] < "\u0370":
            word = _unaccented(word)
    return stem(_BASE.get(word, word)[:_LONGEST]).replace("'", "") or word


def indexed(text: str) -> str:
    """Every term, small words too, with a space on each side. Scripts that come in pairs also
    give each character by itself, since many of their words are one character long."""
    found = words(text)
    terms = list(map(term, found))
    if not text.isascii():
        pairs = [word for word in found if len(word) == 2 and is_paired(word)]
        for pair, after in zip(pairs, [*pairs[1:], ""], strict=False):
            terms += pair[0] if after.startswith(pair[1]) else pair
    return f" {' '.join(terms)} "


def _unaccented(word: str) -> str:
    from unicodedata import combining, normalize

    return "".join(letter for letter in normalize("NFD", word) if not combining(letter)) or word
