"""Authors' keywords as the decoder's targets."""

import tensorflow as tf

from manet_tf.text import tokenizer
from manet_tf.text.source import Source, SourceEncoder
from manet_tf.word_ids import END, PAD, START, UNKNOWN


def tokenize_keywords(keywords: tf.Tensor, max_tokens: int) -> tokenizer.Tokens:
    """Tokenises `keywords` [n] without their glosses: "motor imagery (MI)"."""
    bare = tf.strings.regex_replace(keywords, r"\([^()]*\)", " ")
    return tokenizer.tokenize(bare, max_tokens)


def encode_targets(
    keywords: tf.Tensor, source: Source, encoder: SourceEncoder, max_words: int
) -> dict[str, tf.Tensor]:
    """The decoder's inputs and targets for `keywords` [batch, phrases].

    Both are [batch, phrases, steps]. A keyword that is empty, or longer than the
    search can reach, is all padding.
    """
    tokens = tokenize_keywords(tf.reshape(keywords, [-1]), max_words)
    batch, steps = tf.shape(keywords)[0], tf.shape(tokens.words)[1]
    words = tf.reshape(tokens.words, [batch, -1])  # [batch, phrases * steps]

    # A word in the source takes its id there, so copying it counts as right.
    same = tf.equal(
        tokenizer.fingerprint(words)[:, :, None],
        tokenizer.fingerprint(source.words)[:, None, :],
    )
    copied = tf.reduce_max(tf.where(same, source.copy_ids[:, None, :], PAD), axis=2)
    ids = tf.where(copied > PAD, copied, encoder.output_ids(words, UNKNOWN))

    position, lengths = tf.range(steps)[None, :], tokens.lengths[:, None]
    real = (position <= lengths) & (lengths > 0) & ~tokens.truncated[:, None]
    targets = tf.where(position < lengths, tf.reshape(ids, [-1, steps]), END)
    previous = encoder.input_ids(tokens.words[:, :-1])
    previous = tf.pad(previous, [[0, 0], [1, 0]], constant_values=START)
    shape = [batch, tf.shape(keywords)[1], steps]
    return {
        "previous_ids": tf.reshape(tf.where(real, previous, PAD), shape),
        "target_ids": tf.reshape(tf.where(real, targets, PAD), shape),
    }
