"""An estimate of tokens, for budgets and prices, that needs no tokenizer and errs high.

Tokenizers work on UTF-8 bytes, so the estimate gives each kind of byte a weight:

    ASCII letter                              0.3    (English prose: about 3.5 characters a token)
    space                                     0.15
    digit, punctuation, line break            1      (dates, hashes and code split finely)
    capital                                   0.6
    two-byte character: Cyrillic, Greek, é    0.7
    three-byte character: Chinese, Korean     1.6
    four-byte character: emoji                3

It is no strict bound: random letters, as in base64, and rare scripts can cost more.
"""

import re
from math import ceil

# Weights in twentieths of a token, by the byte that starts a character.
_WEIGHTS = (
    (range(0x80), 20),
    (range(ord("a"), ord("z") + 1), 6),
    (range(ord("A"), ord("Z") + 1), 12),
    (range(ord(" "), ord(" ") + 1), 3),
    (range(0xC0, 0xE0), 14),
    (range(0xE0, 0xF0), 32),
    (range(0xF0, 0x100), 60),
)
_BY_BYTE = {byte: weight for span, weight in _WEIGHTS for byte in span}
_TABLE = bytes(_BY_BYTE.get(byte, 0) for byte in range(256))


def estimate_tokens(text: str) -> int:
    """The estimate for `text`. That of a whole is never more than the sum over its pieces."""
    return ceil(sum(text.encode("utf-8", "replace").translate(_TABLE)) / 20)


def fewest_tokens(text: str) -> int:
    """Less than even the thriftiest tokenizer needs: about one for a word, or three ideographs."""
    return len(re.findall(r"[\u2e80-\ud7af]{1,3}|[^\s\u2e80-\ud7af]{1,16}", text)) * 9 // 10
