"""From word ids back to text that a person would write."""

import tensorflow as tf

from manet_tf.inference.candidates import look_up, windows_equal
from manet_tf.text import patterns, tokenizer
from manet_tf.text.source import Source, word_table
from manet_tf.text.vocabulary import Vocabulary
from manet_tf.word_ids import PAD


def spell_present(source: Source, phrases: tf.Tensor, mentions: tf.Tensor) -> tf.Tensor:
    """[batch, k]: the text of each phrase's best mention."""
    # Best is the very words that were predicted, then a place where capitals mean
    # something: inside a sentence of the abstract, not in a Title Case title.
    used = phrases != PAD
    is_exact = windows_equal(phrases, used, source.copy_ids)
    in_abstract = 2 - tf.cast(
        tokenizer.starts_sentence(source.abstract.words), tf.int32
    )
    place = source.joined(tf.zeros_like(source.title.starts), in_abstract)
    merit = tf.where(
        mentions, 1 + place[:, None, :] + 3 * tf.cast(is_exact, tf.int32), 0
    )
    first = tf.math.top_k(merit, 1).indices[:, :, 0]  # the earliest of equals
    last = first + tf.maximum(tf.reduce_sum(tf.cast(used, tf.int32), axis=2) - 1, 0)

    title, abstract = source.title, source.abstract
    shift = tf.strings.length(title.text)[:, None]
    starts = source.joined(title.starts, abstract.starts + shift)
    ends = source.joined(title.ends, abstract.ends + shift)
    start = tf.gather(starts, first, batch_dims=1)
    end = tf.gather(ends, tf.minimum(last, tf.shape(ends)[1] - 1), batch_dims=1)
    end = tf.where(tf.reduce_any(mentions, axis=2), end, start)
    return tokenizer.plain_text(
        tokenizer.substrings(title.text + abstract.text, start, end)
    )


class AbsentSpeller(tf.Module):
    """Spells phrases that a document lacks, from its words and the vocabulary's."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._words = tf.constant(vocabulary.output_words)
        self._spellings = tf.constant(vocabulary.output_spellings)
        self._hyphenated = word_table(["", *vocabulary.hyphenated_pairs])

    def __call__(self, source: Source, phrases: tf.Tensor) -> tf.Tensor:
        """[batch, k] from `phrases` [batch, k, max_words]."""
        # [batch, k, max_words, positions]
        occurs = tf.equal(phrases[..., None], source.copy_ids[:, None, None, :])
        occurs &= (phrases != PAD)[..., None]
        hyphen = tf.pad(
            self._hyphens(source, phrases, occurs), [[0, 0], [0, 0], [1, 0]]
        )
        pieces = tf.where(hyphen, "-", " ") + self._cased(source, phrases, occurs)
        text = tf.strings.strip(tf.strings.reduce_join(pieces, axis=2))
        return tokenizer.rewrite(text, patterns.PUNCTUATION_SPACING)

    def _cased(
        self, source: Source, phrases: tf.Tensor, occurs: tf.Tensor
    ) -> tf.Tensor:
        positions = tf.range(tf.shape(occurs)[-1])
        last = tf.reduce_max(tf.where(occurs, positions, 0), axis=-1)
        spellings = source.joined(source.title.spellings, source.abstract.spellings)
        own = tf.gather(spellings, last, batch_dims=1)
        # An inner capital (mRNA, IT) is the author's choice, except in a title, which
        # may be all capitals. A first capital may be only a heading's or a sentence's.
        in_abstract = last >= tf.shape(source.title.words)[1]
        is_deliberate = in_abstract & tf.strings.regex_full_match(
            own, patterns.INNER_CAPITAL
        )
        size = tf.size(self._spellings)
        usual = tf.gather(self._spellings, tf.minimum(phrases, size - 1))
        return tf.where(is_deliberate | (phrases >= size), own, usual)

    def _hyphens(
        self, source: Source, phrases: tf.Tensor, occurs: tf.Tensor
    ) -> tf.Tensor:
        """[batch, k, max_words - 1]: whether a hyphen joins each word to the next."""
        follows = source.joined(
            *map(tokenizer.hyphen_follows, (source.title, source.abstract))
        )
        adjacent = occurs[:, :, :-1, :-1] & occurs[:, :, 1:, 1:]
        in_document = tf.reduce_any(adjacent & follows[:, None, None, :-1], axis=-1)
        words = look_up(phrases, self._words, source.words)
        usually = self._hyphenated.lookup(words[:, :, :-1] + " " + words[:, :, 1:]) >= 0
        return in_document | usually
