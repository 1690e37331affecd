"""The two methods that everything which predicts keyphrases has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral

from manet_tf.config import SearchConfig
from manet_tf.corpus.document import Document, DocumentLike, as_document
from manet_tf.errors import ManetError
from manet_tf.results import Prediction

# Up to NARROW_TOP_K phrases come from the model's own beam. More take the paper's.
NARROW_TOP_K = 20
WIDE_BEAM_SIZE = 200
MAX_SEARCH_SIZE = 1000


class Predictor(ABC):
    def predict(
        self,
        title: str | None = "",
        abstract: str | None = "",
        *,
        top_k: int = 10,
        beam_size: int | None = None,
    ) -> Prediction:
        """The keyphrases of one paper, best first.

        Args:
            title: May be empty.
            abstract: May be empty. If both are, so is the result.
            top_k: The most phrases to return.
            beam_size: The search's width. By default the model's own for a `top_k` up
                to 20, and above that the paper's 200.
        """
        record = {"title": title, "abstract": abstract}
        (prediction,) = self.predict_many([record], top_k=top_k, beam_size=beam_size)
        return prediction

    def predict_many(
        self,
        documents: Iterable[DocumentLike],
        *,
        top_k: int = 10,
        beam_size: int | None = None,
    ) -> Iterator[Prediction]:
        """Lazily yields one prediction for each document, in order.

        Documents are `Document`s, or mappings with a title or an abstract and perhaps
        an id. The other arguments are those of `predict`.
        """
        if isinstance(documents, str | bytes | Mapping) or not isinstance(
            documents, Iterable
        ):
            raise ManetError(
                f"predict_many takes many documents, not one {type(documents).__name__}"
            )
        top_k = whole_number(top_k, "top_k", 1, MAX_SEARCH_SIZE)
        if beam_size is not None:
            beam_size = whole_number(beam_size, "beam_size", 1, MAX_SEARCH_SIZE)
        return self._predict_many(map(as_document, documents), top_k, beam_size)

    @abstractmethod
    def _predict_many(
        self, documents: Iterator[Document], top_k: int, beam_size: int | None
    ) -> Iterator[Prediction]: ...


def default_beam_size(top_k: int, search: SearchConfig) -> int:
    return search.beam_size if top_k <= NARROW_TOP_K else max(WIDE_BEAM_SIZE, top_k)


def whole_number(value: object, name: str, low: int, high: int) -> int:
    if (
        isinstance(value, Integral)
        and not isinstance(value, bool)
        and low <= int(value) <= high
    ):
        return int(value)
    raise ManetError(
        f"{name} must be a whole number from {low} to {high}, not {value!r}"
    )
