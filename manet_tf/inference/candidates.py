"""Which word sequences count as keyphrases, and where a document mentions them."""

import random
from collections.abc import Sequence

import tensorflow as tf

from manet_tf.config import SearchConfig
from manet_tf.text import tokenizer
from manet_tf.text.source import Source
from manet_tf.text.word_kinds import CONTENT, FORBIDDEN, INNER, word_kinds
from manet_tf.word_ids import PAD


def look_up(ids: tf.Tensor, generated: tf.Tensor, copied: tf.Tensor) -> tf.Tensor:
    """Values for word `ids` [batch, ...], from [vocabulary] and [batch, positions]."""
    size = tf.size(generated)
    return tf.where(
        ids < size,
        tf.gather(generated, tf.minimum(ids, size - 1)),
        tf.gather(copied, tf.maximum(ids - size, 0), batch_dims=1),
    )


def windows_equal(
    phrases: tf.Tensor, used: tf.Tensor, document: tf.Tensor
) -> tf.Tensor:
    """[batch, rows, positions]: where each phrase's used words begin in `document`."""
    found = tf.ones([1, 1, 1], tf.bool)
    for place in range(phrases.shape[-1]):
        # Rolling wraps around, but no phrase matches across the last END marker.
        shifted = tf.roll(document, -place, axis=1)[:, None, :]
        found &= (
            tf.equal(phrases[:, :, place, None], shifted) | ~used[:, :, place, None]
        )
    return found & used[:, :, :1]


class OutputWords:
    """Facts about the output vocabulary, worked out once."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = tf.constant(words)
        self.kinds = word_kinds(self.words)
        self.stems = tokenizer.fingerprint(tokenizer.fold_plurals(self.words))


class Candidates:
    """The rules for one batch of documents. Phrases are [batch, rows, max_words]."""

    def __init__(
        self, source: Source, output: OutputWords, config: SearchConfig
    ) -> None:
        self._source = source
        self._output = output
        self._config = config
        self._source_kinds = word_kinds(source.words)

    def allowed_words(self) -> tf.Tensor:
        """[batch, words]. None for a text with no content: nothing is invented."""
        batch = tf.shape(self._source_kinds)[0]
        kinds = tf.concat(
            [tf.tile(self._output.kinds[None, :], [batch, 1]), self._source_kinds],
            axis=1,
        )
        has_content = tf.reduce_any(
            self._source_kinds == CONTENT, axis=1, keepdims=True
        )
        return (kinds != FORBIDDEN) & has_content

    def judge(self, phrases: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Each phrase's weight, 0 if it is no keyphrase, and a key shared by twins."""
        used, stems = phrases != PAD, self._stems(phrases)
        kinds = look_up(phrases, self._output.kinds, self._source_kinds)
        lengths = tf.reduce_sum(tf.cast(used, tf.int32), axis=2)
        last_kind = tf.gather(kinds, tf.maximum(lengths - 1, 0), batch_dims=2)
        is_present = tf.reduce_any(self.mentions(phrases), axis=2)
        is_valid = (
            tf.reduce_any(kinds == CONTENT, axis=2)
            & (kinds[:, :, 0] != INNER)
            & (last_kind != INNER)
            & (is_present | ~_stutters(stems, kinds == CONTENT))
        )
        weights = tf.where(lengths == 1, self._config.one_word_weight, 1.0)
        return tf.where(is_valid, weights, 0.0), _key(stems, used)

    def mentions(self, phrases: tf.Tensor) -> tf.Tensor:
        """[batch, rows, positions]: where a phrase begins, in singular or plural."""
        return windows_equal(self._stems(phrases), phrases != PAD, self._source.stems)

    def _stems(self, phrases: tf.Tensor) -> tf.Tensor:
        return look_up(phrases, self._output.stems, self._source.stems)


def _stutters(stems: tf.Tensor, is_content: tf.Tensor) -> tf.Tensor:
    """Whether a word repeats ("graph coloring graph"), except as in "peer to peer"."""
    repeats = tf.zeros(tf.shape(stems)[:2], tf.bool)
    for distance in range(1, stems.shape[-1]):
        same = (stems[:, :, distance:] == stems[:, :, :-distance]) & is_content[
            :, :, distance:
        ]
        if distance == 2:
            same &= is_content[:, :, 1:-1]
        repeats |= tf.reduce_any(same, axis=2)
    return repeats


def _key(stems: tf.Tensor, used: tf.Tensor) -> tf.Tensor:
    # 31 bits times 27 bits, summed over at most 20 words, cannot overflow.
    factors = random.Random(0).sample(range(2**26, 2**27), stems.shape[-1])
    return tf.reduce_sum(
        stems % (2**31 - 1) * tf.cast(used, tf.int64) * factors, axis=2
    )
