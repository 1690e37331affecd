"""Binned facts about each token that an encoder would struggle to count itself."""

from collections.abc import Mapping, Sequence

import tensorflow as tf

from manet_tf.config import FEATURE_BINS
from manet_tf.text.bins import COUNT_BOUNDS


def token_features(
    names: Sequence[str],
    stems: tf.Tensor,
    is_token: tf.Tensor,
    in_title: tf.Tensor,
    looked_up: Mapping[str, tf.Tensor],
) -> tf.Tensor:
    """[batch, positions, features], from tensors of shape [batch, positions].

    `looked_up` holds the features that are not counted in the document.
    """
    same = tf.equal(stems[:, :, None], stems[:, None, :]) & is_token[:, None, :]
    # Whether two positions begin the same pair of words.
    same_pair = tf.pad(same[:, :-1, :-1] & same[:, 1:, 1:], [[0, 0], [0, 1], [0, 1]])
    pair_after = tf.clip_by_value(
        _count(same_pair) - 1, 0, FEATURE_BINS["pair_after"] - 1
    )
    count, count_in_title = _count(same), _count(same & in_title[:, None, :])
    features = {
        "count": _count(count[:, :, None] >= COUNT_BOUNDS),
        **looked_up,
        "in_title": tf.cast(count_in_title > 0, tf.int32),
        "in_abstract": tf.cast(count > count_in_title, tf.int32),
        "pair_before": tf.roll(pair_after, 1, axis=1),
        "pair_after": pair_after,
    }
    return tf.stack([features[name] for name in names], axis=2)


def _count(flags: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(flags, tf.int32), axis=2)
