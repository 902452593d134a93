"""The kinds of thing that search can find."""

from typing import Literal, get_args

Layer = Literal["entries", "summaries", "topics", "notes", "facts", "conversations"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
