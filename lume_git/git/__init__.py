"""Running git: bytes in, bytes out."""
