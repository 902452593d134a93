"""Bytes as text and back, and the hash that names a text."""


def decode(data: bytes) -> str:
    """Text from which `encode` gives back every byte, whatever the encoding was."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_text(text: str) -> bool:
    """Whether it was UTF-8, and free of the zero bytes of UTF-16 and binary files."""
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False


def readable(text: str) -> str:
    """`text` with bytes that are not UTF-8 as U+FFFD: for a screen, an index or a model."""
    return text if text.isascii() else encode(text).decode("utf-8", "replace")


def digest(*parts: str) -> str:
    import hashlib  # Too slow for each commit.

    return hashlib.sha256(encode("\0".join(parts))).hexdigest()[:20]
