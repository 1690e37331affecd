"""The document encoder, as a functional model."""

from collections.abc import Sequence

import keras
from keras import ops

from manet_tf.config import NetworkConfig
from manet_tf.model.attention import AttentionBlock
from manet_tf.model.base import PAD, Tensor
from manet_tf.model.embedding import TokenFeatures
from manet_tf.model.recurrent import BiLSTMEncoder

FIELDS = ("title", "abstract")


def encoder_inputs(feature_bins: Sequence[int]) -> dict[str, Tensor]:
    shapes: dict[str, tuple[int | None, ...]] = {}
    for field in FIELDS:
        shapes[f"{field}_ids"] = (None,)
        if feature_bins:
            shapes[f"{field}_features"] = (None, len(feature_bins))
    return {
        name: keras.Input(shape, dtype="int32", name=name)
        for name, shape in shapes.items()
    }


def build_encoder(
    config: NetworkConfig,
    embedding: keras.layers.Embedding,
    feature_bins: Sequence[int],
) -> keras.Model:
    """Two BiLSTMs, mutual attention, and self-attention over the joined document.

    Its outputs are all that a decoder knows of an encoder: `memory` [batch,
    positions, width] over the title and then the abstract, and the start `state`
    [batch, 2 * width].
    """
    inputs = encoder_inputs(feature_bins)
    valid, states, summaries = {}, {}, {}
    for field in FIELDS:
        valid[field] = ops.not_equal(inputs[f"{field}_ids"], PAD)
        tokens = embedding(inputs[f"{field}_ids"])
        tokens = keras.layers.Dropout(config.dropout, name=f"{field}_dropout")(tokens)
        if feature_bins:
            join = TokenFeatures(feature_bins, name=f"{field}_token_features")
            tokens = join(tokens, inputs[f"{field}_features"])
        bilstm = BiLSTMEncoder(config.width, name=f"{field}_bilstm")
        states[field], summaries[field] = bilstm(tokens, valid[field])

    def block(name: str, gated: bool = False) -> AttentionBlock:
        return AttentionBlock(config.heads, config.feed_forward_size, gated, name=name)

    title, abstract = states["title"], states["abstract"]
    matched = [
        block("title_match_abstract")(title, abstract, valid["abstract"]),
        block("abstract_match_title", gated=True)(abstract, title, valid["title"]),
    ]
    joined = ops.concatenate(matched, axis=1)
    joined_valid = ops.concatenate(list(valid.values()), axis=1)
    memory = block("self_attention")(joined, joined, joined_valid)

    bridge = keras.layers.Dense(2 * config.width, "tanh", name="bridge")
    state = bridge(ops.concatenate(list(summaries.values()), axis=-1))
    return keras.Model(inputs, {"memory": memory, "state": state}, name="encoder")
