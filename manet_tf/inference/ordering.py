"""Batching documents of similar length, while results keep the caller's order."""

from collections.abc import Callable, Iterable, Iterator

from manet_tf.corpus.document import Document
from manet_tf.iteration import batched
from manet_tf.results import Prediction

_WINDOW = 256  # documents read ahead and sorted together


def run_by_length(
    predict: Callable[[list[Document]], list[Prediction]],
    documents: Iterable[Document],
    batch_size: int,
) -> Iterator[Prediction]:
    for window in batched(documents, _WINDOW):
        order = sorted(range(len(window)), key=lambda row: len(window[row].abstract))
        done: dict[int, Prediction] = {}
        for rows in batched(order, batch_size):
            done.update(zip(rows, predict([window[row] for row in rows]), strict=True))
        yield from (done[row] for row in range(len(window)))
