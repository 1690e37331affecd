"""A keyphrase and its mentions."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Field = Literal["title", "abstract"]
FIELDS: tuple[Field, ...] = ("title", "abstract")


class Span(NamedTuple):
    """One mention: `field[start:end]`, counted in characters."""

    field: Field
    start: int
    end: int


@dataclass(frozen=True)
class Keyphrase:
    """A phrase, with a score from 0 to 1 and its mentions in reading order.

    `present` is false for a phrase that the text never spells out; it has no spans.
    """

    text: str
    score: float
    present: bool
    spans: tuple[Span, ...] = ()
