"""The tf.data pipeline."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import tensorflow as tf

from manet_tf.corpus.document import Document, DocumentLike, encode
from manet_tf.inference.model import KeyphraseModel
from manet_tf.text.phrases import encode_targets
from manet_tf.text.source import SourceEncoder
from manet_tf.training.batching import ordered_batches, training_batches
from manet_tf.training.corpus import LabelledCorpus
from manet_tf.word_ids import PAD

_STRING_BATCH = (
    tf.TensorSpec([None], tf.string),
    tf.TensorSpec([None], tf.string),
    tf.TensorSpec([None, None], tf.string),
)


def make_dataset(
    model: KeyphraseModel, documents: Iterable[DocumentLike], *, shuffle: bool = False
) -> tf.data.Dataset:
    """A streaming dataset of one pass over `documents`, for `model.network.fit`.

    Args:
        model: Gives the vocabulary, and the batch size and seed in its config.
        documents: A list, or anything else that can be iterated more than once.
            Those without keywords or without text are left out.
        shuffle: For training: a new order each epoch, with `field_dropout` applied.
    """
    corpus = LabelledCorpus.of(documents)
    settings = model.config.training
    epochs = itertools.count()

    def batches() -> Iterator[list[Document]]:
        if shuffle:
            return epoch_batches(model, corpus, next(epochs))
        return ordered_batches(corpus, settings.batch_size)

    steps = math.ceil(len(corpus) / settings.batch_size)
    return encoded_dataset(model, batches).apply(
        tf.data.experimental.assert_cardinality(steps)
    )


def epoch_batches(
    model: KeyphraseModel, corpus: LabelledCorpus, epoch: int
) -> Iterator[list[Document]]:
    settings = model.config.training
    seed = f"{settings.seed}/{epoch}"
    return training_batches(corpus, settings.batch_size, settings.field_dropout, seed)


def encoded_dataset(
    model: KeyphraseModel, batches: Callable[[], Iterable[list[Document]]]
) -> tf.data.Dataset:
    """Yields the network's inputs, and a weight of 1 for each real target."""
    encoder = SourceEncoder(model.vocabulary, model.config.text)
    max_words = model.config.search.max_words

    def to_tensors(titles: tf.Tensor, abstracts: tf.Tensor, keywords: tf.Tensor) -> Any:
        source = encoder(titles, abstracts)
        targets = encode_targets(keywords, source, encoder, max_words)
        return source.inputs | targets, tf.cast(
            targets["target_ids"] != PAD, tf.float32
        )

    strings = tf.data.Dataset.from_generator(
        lambda: map(_to_strings, batches()), output_signature=_STRING_BATCH
    )
    return strings.map(to_tensors).prefetch(2)


def _to_strings(
    batch: list[Document],
) -> tuple[list[bytes], list[bytes], list[list[bytes]]]:
    keywords = [
        list(dict.fromkeys(encode(keyword.lower()) for keyword in document.keywords))
        for document in batch
    ]
    most = max(map(len, keywords))
    return (
        [encode(document.title) for document in batch],
        [encode(document.abstract) for document in batch],
        [row + [b""] * (most - len(row)) for row in keywords],
    )
