"""The decoder's attention over an encoded document."""

from typing import Any

import keras
from keras import ops

from manet_tf.model.base import ConfiguredLayer, Shape, Tensor


@keras.saving.register_keras_serializable("manet_tf")
class DecoderAttention(ConfiguredLayer):
    """Multi-head attention whose keys and values are projected once a document.

    `keras.layers.MultiHeadAttention` would project them again at every step of a
    search. There is no output projection: every reader of the context is linear.

    Args:
        heads: The number of attention heads.

    Call with `queries` [batch, q, width], the `keys` and `values` from `project`, and
    `valid` [batch, positions]. Returns the context [batch, q, width] and the mean of
    the heads' weights [batch, q, positions].
    """

    def __init__(self, heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads

    def build(self, queries_shape: Any) -> None:
        self.width = queries_shape[-1]
        self.query, self.key, self.value = (
            keras.layers.Dense(self.width, name=name)
            for name in ("query", "key", "value")
        )
        for projection in (self.query, self.key, self.value):
            projection.build(queries_shape)

    def project(self, memory: Tensor) -> tuple[Tensor, Tensor]:
        """Keys and values [batch, heads, positions, head size]."""
        return self._split(self.key(memory)), self._split(self.value(memory))

    def call(
        self, queries: Tensor, keys: Tensor, values: Tensor, valid: Tensor
    ) -> tuple[Tensor, Tensor]:
        scaled = self._split(self.query(queries)) * (self.width / self.heads) ** -0.5
        scores = ops.einsum("bhqd,bhpd->bhqp", scaled, keys)
        weights = ops.softmax(ops.where(valid[:, None, None, :], scores, -1e9))
        context = ops.transpose(ops.matmul(weights, values), (0, 2, 1, 3))
        return ops.reshape(context, ops.shape(queries)), ops.mean(weights, axis=1)

    def compute_output_shape(self, queries_shape: Shape, valid_shape: Shape) -> Any:
        return queries_shape, (*queries_shape[:2], valid_shape[1])

    def _split(self, vectors: Tensor) -> Tensor:
        batch, length, _ = ops.shape(vectors)
        shape = (batch, length, self.heads, self.width // self.heads)
        return ops.transpose(ops.reshape(vectors, shape), (0, 2, 1, 3))
