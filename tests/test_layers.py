import keras
import numpy as np
import pytest

from manet_tf.model.attention import AttentionBlock, ResidualBlock
from manet_tf.model.cell import Memory, PointerGeneratorCell
from manet_tf.model.decoder import TeacherForcedDecoder
from manet_tf.model.decoder_attention import DecoderAttention
from manet_tf.model.embedding import TokenFeatures
from manet_tf.model.recurrent import BiLSTMEncoder

RNG = np.random.default_rng(0)
VALID = np.array([[True] * 5, [True, True, False, False, False]])


def floats(*shape):
    return RNG.normal(size=(2, *shape)).astype("float32")


def ids(high, *shape):
    return RNG.integers(1, high, size=(2, *shape)).astype("int32")


HEADS = [floats(2, 5, 4), floats(2, 5, 4)]
CASES = {
    "features": (lambda: TokenFeatures([3, 4]), [floats(5, 8), ids(3, 5, 2)]),
    "bilstm": (lambda: BiLSTMEncoder(8), [floats(5, 6), VALID]),
    "residual": (lambda: ResidualBlock(12), [floats(5, 8)]),
    "attention": (lambda: AttentionBlock(2, 12), [floats(3, 8), floats(5, 8), VALID]),
    "gated": (lambda: AttentionBlock(2, 12, True), [floats(3, 8), floats(5, 8), VALID]),
    "decoder attention": (lambda: DecoderAttention(2), [floats(3, 8), *HEADS, VALID]),
    "cell": (
        lambda: PointerGeneratorCell(9, 2),
        [
            floats(3, 6),
            ids(12, 3),
            floats(3, 16),
            Memory(floats(5, 8), *HEADS, ids(12, 5)),
        ],
    ),
    "decoder": (
        lambda: TeacherForcedDecoder(9, 2, selective_read=False),
        [floats(3, 4, 6), ids(12, 3, 4), floats(16), floats(5, 8), ids(12, 5)],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_layer_survives_a_keras_round_trip(case, tmp_path):
    make, arguments = CASES[case]
    layer = make()
    inputs = keras.tree.map_structure(
        lambda array: keras.Input(array.shape[1:], dtype=array.dtype.name), arguments
    )
    model = keras.Model(keras.tree.flatten(inputs), layer(*inputs))
    model.set_weights([RNG.normal(size=weight.shape) for weight in model.weights])
    model.save(tmp_path / "layer.keras")
    loaded = keras.saving.load_model(tmp_path / "layer.keras")

    assert loaded.get_layer(layer.name).get_config() == layer.get_config()
    flat = keras.tree.flatten(arguments)
    outputs = [keras.tree.flatten(each(flat)) for each in (model, loaded)]
    for before, after, declared in zip(*outputs, model.outputs, strict=True):
        np.testing.assert_allclose(before, after, atol=1e-6)
        assert before.shape[1:] == declared.shape[1:]


def test_bilstm_equals_the_masked_bidirectional_layer_of_keras():
    inputs, ours = floats(5, 6), BiLSTMEncoder(8)
    states, summary = ours(inputs, VALID)
    stock = keras.layers.Bidirectional(
        keras.layers.LSTM(4, return_sequences=True, return_state=True)
    )
    stock.build(inputs.shape)
    stock.set_weights(ours.get_weights())
    expected, forward, _, backward, _ = stock(inputs, mask=keras.ops.array(VALID))
    np.testing.assert_allclose(states[VALID], expected[VALID], atol=1e-6)
    np.testing.assert_allclose(summary, np.hstack([forward, backward]), atol=1e-6)


@pytest.mark.parametrize(("bias", "reads_context"), [(50.0, False), (-50.0, True)])
def test_the_gate_chooses_between_a_word_and_its_match(bias, reads_context):
    block, queries = AttentionBlock(2, 12, gated=True), floats(3, 8)
    block(queries, floats(5, 8), VALID)
    block.gate.bias.assign(np.full(8, bias))
    first, second = (block(queries, floats(5, 8), VALID) for _ in range(2))
    assert np.allclose(first, second, atol=1e-5) != reads_context
