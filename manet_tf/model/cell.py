"""The pointer-generator decoder cell (Section 3.2.4 of the paper)."""

from typing import Any, NamedTuple

import keras
from keras import ops

from manet_tf.model.base import PAD, ConfiguredLayer, Tensor
from manet_tf.model.decoder_attention import DecoderAttention


class Memory(NamedTuple):
    """An encoded batch, ready to be attended to by any number of phrases."""

    states: Tensor  # [batch, positions, width]
    keys: Tensor  # [batch, heads, positions, head size]
    values: Tensor  # [batch, heads, positions, head size]
    copy_ids: Tensor  # [batch, positions]


class Emission(NamedTuple):
    """What the cell makes of its hidden state, short of the vocabulary softmax."""

    summary: Tensor  # [batch, rows, width]
    attention: Tensor  # [batch, rows, positions]
    p_gen: Tensor  # [batch, rows, 1]


@keras.saving.register_keras_serializable("manet_tf")
class PointerGeneratorCell(ConfiguredLayer):
    """One decoding step, which generates a word or copies one from the document.

    Phrases or beams lie along a `rows` axis and share their document's memory.
    Word ids below `output_size` are the output vocabulary; id `output_size + i` is
    the word that first occurs at position `i`.

    Args:
        output_size: The size of the output vocabulary.
        heads: The number of attention heads.
        selective_read: Also feed the LSTM the mean of the memory over the previous
            word's positions, as CopyNet does, so it knows where it is copying from.

    Call with the previous word as `embedded` [batch, rows, size] and `previous`
    [batch, rows], the LSTM's `state` [batch, rows, 2 * width], and the `memory` from
    `remember`. Returns probabilities [batch, rows, output_size + positions] and the
    next state.
    """

    def __init__(
        self, output_size: int, heads: int, selective_read: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.output_size = output_size
        self.heads = heads
        self.selective_read = selective_read

    def build(self, embedded_shape: Any, state_shape: Any) -> None:
        self.width = width = state_shape[-1] // 2
        input_size = embedded_shape[-1] + (width if self.selective_read else 0)
        self.lstm = keras.layers.LSTM(width, return_sequences=True, name="lstm")
        self.attention = DecoderAttention(self.heads, name="attention")
        self.summary = keras.layers.Dense(width, name="summary")
        self.vocabulary = keras.layers.Dense(self.output_size, name="vocabulary")
        self.switch = keras.layers.Dense(1, "sigmoid", name="switch")
        self.lstm.build((None, None, input_size))
        self.attention.build((None, None, width))
        self.summary.build((None, None, 2 * width))
        self.vocabulary.build((None, width))
        self.switch.build((None, None, 2 * width + input_size))

    def call(
        self, embedded: Tensor, previous: Tensor, state: Tensor, memory: Memory
    ) -> tuple[Tensor, Tensor]:
        memory = Memory(*memory)  # a saved functional graph gives it back as a list
        emission, state = self.advance(embedded, previous, state, memory)
        return self._mixture(emission, memory.copy_ids), state

    def advance(
        self, embedded: Tensor, previous: Tensor, state: Tensor, memory: Memory
    ) -> tuple[Emission, Tensor]:
        """One step, short of mixing the two distributions."""
        inputs = self.read(embedded, previous, memory)
        batch, rows, size = ops.shape(inputs)
        _, lstm_state = self.lstm.cell(
            ops.reshape(inputs, (-1, size)),
            ops.split(ops.reshape(state, (-1, 2 * self.width)), 2, axis=-1),
        )
        state = ops.reshape(
            ops.concatenate(lstm_state, axis=-1), (batch, rows, 2 * self.width)
        )
        return self.emit(inputs, state[:, :, : self.width], memory), state

    def remember(self, states: Tensor, copy_ids: Tensor) -> Memory:
        return Memory(states, *self.attention.project(states), copy_ids)

    def read(self, embedded: Tensor, previous: Tensor, memory: Memory) -> Tensor:
        """The LSTM's input [batch, rows, size]."""
        if not self.selective_read:
            return embedded
        holds = self.positions_of(previous, memory)
        weights = holds / ops.maximum(ops.sum(holds, axis=-1, keepdims=True), 1)
        return ops.concatenate([embedded, ops.matmul(weights, memory.states)], axis=-1)

    def emit(self, inputs: Tensor, hidden: Tensor, memory: Memory) -> Emission:
        valid = ops.not_equal(memory.copy_ids, PAD)
        context, attention = self.attention(hidden, memory.keys, memory.values, valid)
        return Emission(
            summary=self.summary(ops.concatenate([hidden, context], axis=-1)),
            attention=attention,
            p_gen=self.switch(ops.concatenate([context, hidden, inputs], axis=-1)),
        )

    def positions_of(self, words: Tensor, memory: Memory) -> Tensor:
        """[batch, rows, positions]: 1 where the document holds the row's word."""
        holds = ops.equal(words[:, :, None], memory.copy_ids[:, None, :])
        holds = ops.logical_and(holds, ops.not_equal(words, PAD)[:, :, None])
        return ops.cast(holds, self.compute_dtype)

    def _mixture(self, emission: Emission, copy_ids: Tensor) -> Tensor:
        batch, rows, positions = ops.shape(emission.attention)
        size = self.output_size + positions
        generated = emission.p_gen * ops.softmax(self.vocabulary(emission.summary))
        generated = ops.pad(generated, [[0, 0], [0, 0], [0, positions]])

        # Summing by word id gathers the attention on every mention of a word.
        offsets = ops.reshape(ops.arange(batch * rows, dtype="int32"), (batch, rows, 1))
        copied = ops.segment_sum(
            ops.reshape((1 - emission.p_gen) * emission.attention, (-1,)),
            ops.reshape(offsets * size + copy_ids[:, None, :], (-1,)),
            num_segments=batch * rows * size,
        )
        return generated + ops.reshape(copied, (batch, rows, size))
