"""Words, sentences, the token estimate and secrets. Pure."""
