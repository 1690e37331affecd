"""What a prediction holds. Never imports TensorFlow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from manet_tf.corpus.document import Document

_FIELDS: tuple[Literal["title", "abstract"], ...] = ("title", "abstract")


class Span(NamedTuple):
    """One mention: `field[start:end]`, counted in characters."""

    field: Literal["title", "abstract"]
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


class Prediction(list[Keyphrase]):
    """One document's keyphrases, best first: a list, with three more attributes.

    Attributes:
        id: The document's id, or None.
        model: The name of the model that made it.
        truncated: Whether the text went on past the model's length limit.
    """

    def __init__(
        self,
        keyphrases: Iterable[Keyphrase] = (),
        *,
        id: str | int | None = None,
        model: str = "",
        truncated: bool = False,
    ) -> None:
        super().__init__(keyphrases)
        self.id = id
        self.model = model
        self.truncated = truncated

    def to_dict(self) -> dict[str, Any]:
        """The record that `manet predict` writes as a line of JSON."""
        return {
            "id": self.id,
            "model": self.model,
            "truncated": self.truncated,
            "keyphrases": [
                {
                    "text": phrase.text,
                    "score": float(f"{phrase.score:.6g}"),  # all that float32 holds
                    "present": phrase.present,
                    "spans": [span._asdict() for span in phrase.spans],
                }
                for phrase in self
            ],
        }


def read_outputs(
    outputs: Mapping[str, Sequence[Any]], documents: Sequence[Document]
) -> list[Prediction]:
    """Turns the graph's outputs, as nested lists, into one prediction a document."""
    predictions = []
    for row, document in enumerate(documents):
        columns = (
            outputs[name][row] for name in ("phrases", "scores", "present", "spans")
        )
        keyphrases = (
            Keyphrase(_text(text), score, present, _spans(spans))
            for text, score, present, spans in zip(*columns, strict=True)
            if score > 0
        )
        model, truncated = _text(outputs["model"][row]), outputs["truncated"][row]
        predictions.append(
            Prediction(keyphrases, id=document.id, model=model, truncated=truncated)
        )
    return predictions


def _text(text: str | bytes) -> str:
    return text.decode() if isinstance(text, bytes) else text


def _spans(rows: Iterable[Sequence[int]]) -> tuple[Span, ...]:
    return tuple(
        Span(_FIELDS[field], start, end) for field, start, end in rows if field >= 0
    )
