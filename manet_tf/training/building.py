"""The model that a run starts from."""

import logging
from collections.abc import Iterable

import keras

from manet_tf.config import Config
from manet_tf.corpus.document import DocumentLike
from manet_tf.inference.model import KeyphraseModel
from manet_tf.text.counting import learn_vocabulary
from manet_tf.text.vocabulary import FIRST_INPUT_WORDS
from manet_tf.text.word_vectors import distil_word_vectors
from manet_tf.training.corpus import LabelledCorpus

logger = logging.getLogger(__name__)


def build(
    documents: Iterable[DocumentLike], config: Config | None = None
) -> KeyphraseModel:
    """Learns a vocabulary from `documents` and makes an untrained model around it.

    Seeds Keras with `config.training.seed`. Unless `config.training.word_vectors` is
    empty, downloads that model and starts the embedding from it.
    """
    config = config or Config()
    corpus = LabelledCorpus.of(documents)
    logger.info("Counting the words of %s documents.", f"{len(corpus):,}")
    vocabulary = learn_vocabulary(corpus, config.text)
    keras.utils.set_random_seed(config.training.seed)
    model = KeyphraseModel(config, vocabulary)
    if config.training.word_vectors:
        logger.info("Distilling word vectors from %s.", config.training.word_vectors)
        table = model.network.embedding.embeddings
        vectors, first = table.numpy(), len(FIRST_INPUT_WORDS)
        vectors[first:] = distil_word_vectors(
            vocabulary.input_words[first:],
            config.training.word_vectors,
            config.network.embedding_size,
        )
        table.assign(vectors)
    return model


def rebuild(base: KeyphraseModel, config: Config) -> KeyphraseModel:
    """The vocabulary and weights of `base` under other settings, freshly seeded."""
    keras.utils.set_random_seed(config.training.seed)
    model = KeyphraseModel(config, base.vocabulary)
    model.network.set_weights(base.network.get_weights())
    return model
