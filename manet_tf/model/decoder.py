"""Running the decoder cell over known phrases."""

from typing import Any

import keras
from keras import ops

from manet_tf.model.base import PAD, ConfiguredLayer, Shape, Tensor
from manet_tf.model.cell import PointerGeneratorCell

_SMALLEST_PROBABILITY = 1e-20  # keeps the logarithm and its gradient finite


@keras.saving.register_keras_serializable("manet_tf")
class TeacherForcedDecoder(ConfiguredLayer):
    """Scores all of a document's phrases against one encoding of it.

    It equals stepping its `cell`, at far less cost: attention is not fed back, so it
    runs over all steps at once, and only the target's probability is worked out.

    Args are those of `PointerGeneratorCell`.

    Call with the previous words `embedded` [batch, phrases, steps, size], `targets`
    [batch, phrases, steps], the encoder's `state` and `memory`, and `copy_ids`
    [batch, positions]. Returns each target's log probability, and 0 at padding.
    """

    def __init__(
        self, output_size: int, heads: int, selective_read: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.output_size = output_size
        self.heads = heads
        self.selective_read = selective_read
        self.cell = PointerGeneratorCell(
            output_size, heads, selective_read, name="cell"
        )

    def build(self, embedded_shape: Shape, state_shape: Shape) -> None:
        self.cell.build(embedded_shape, state_shape)

    def call(
        self,
        embedded: Tensor,
        targets: Tensor,
        state: Tensor,
        memory: Tensor,
        copy_ids: Tensor,
    ) -> Tensor:
        batch, phrases, steps, size = ops.shape(embedded)
        rows = (batch, phrases * steps)
        document = self.cell.remember(memory, copy_ids)
        previous = ops.pad(targets[:, :, :-1], [[0, 0], [0, 0], [1, 0]])
        inputs = self.cell.read(
            ops.reshape(embedded, (*rows, size)), ops.reshape(previous, rows), document
        )
        hidden = self.cell.lstm(
            ops.reshape(inputs, (batch * phrases, steps, inputs.shape[-1])),
            initial_state=ops.split(ops.repeat(state, phrases, axis=0), 2, axis=-1),
        )
        hidden = ops.reshape(hidden, (*rows, self.cell.width))
        emission = self.cell.emit(inputs, hidden, document)

        words, p_gen = ops.reshape(targets, rows), emission.p_gen[:, :, 0]
        copied = ops.sum(
            emission.attention * self.cell.positions_of(words, document), -1
        )
        generated = self._vocabulary_probability(emission.summary, words)
        probability = p_gen * generated + (1 - p_gen) * copied
        log_probability = ops.log(probability + _SMALLEST_PROBABILITY)
        log_probability = ops.where(ops.equal(words, PAD), 0.0, log_probability)
        return ops.reshape(log_probability, (batch, phrases, steps))

    def compute_output_shape(self, embedded_shape: Shape) -> Shape:
        return embedded_shape[:3]

    def _vocabulary_probability(self, summary: Tensor, words: Tensor) -> Tensor:
        """[batch, rows]. Most rows are padding, and they skip the wide softmax."""
        flat = ops.reshape(words, (-1,))
        needed = ops.logical_and(ops.not_equal(flat, PAD), flat < self.output_size)
        if keras.config.backend() == "jax":  # a shape cannot depend on data there
            rows = ops.arange(flat.shape[0])
        else:
            rows = ops.nonzero(needed)[0]
        summaries = ops.take(ops.reshape(summary, (-1, self.cell.width)), rows, axis=0)
        surprise = ops.sparse_categorical_crossentropy(
            ops.take(ops.where(needed, flat, PAD), rows),
            self.cell.vocabulary(summaries),
            from_logits=True,
        )
        spread = ops.scatter(rows[:, None], ops.exp(-surprise), ops.shape(flat))
        return ops.reshape(ops.where(needed, spread, 0.0), ops.shape(words))
