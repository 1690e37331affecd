"""Documents a second and one document's time, beside YAKE and KeyBERT.

python -m venv peers && peers/bin/pip install -r benchmarks/peers.txt
python benchmarks/prediction_speed.py DOCUMENTS.jsonl peers/bin/python
"""

import json
import sys
import timeit
from itertools import islice
from pathlib import Path

from measuring import measure

import manet_tf

TIMER = Path(__file__).with_name("tool_timer.py")
DOCUMENTS, KEYBERT_DOCUMENTS, COUNTED_DOCUMENTS = 1000, 60, 20


def matrix_rate() -> float:
    """The best FLOP/s of TensorFlow's large float32 product, on all cores."""
    import tensorflow as tf

    square = tf.ones([2048, 2048])
    return 2 * 2048**3 / min(timeit.repeat(lambda: square @ square, number=1, repeat=9))


def useful_flop(model: manet_tf.KeyphraseModel, document: manet_tf.Document) -> int:
    """Of the matrix products that one document needs, with no padding."""
    import tensorflow as tf

    from manet_tf.inference.graph import PhraseGraph

    def kernel_sizes(layer, *parts: str) -> int:
        kernels = (w for w in layer.weights if w.path.endswith("kernel"))
        return sum(w.numpy().size for w in kernels if any(p in w.path for p in parts))

    graph = PhraseGraph(model.network, model.vocabulary, model.config)
    source = graph.source_encoder(
        *map(tf.constant, ([document.title], [document.abstract]))
    )
    decoding, rows = graph.encode(source), []
    step = decoding.step
    decoding.step = lambda words, state: (
        rows.append(words.shape[1]) or step(words, state)
    )
    graph.search(source, decoding, 10, model.config.search.beam_size)

    title, abstract = source.title.words.shape[1], source.abstract.words.shape[1]
    tokens, width = title + abstract, model.config.network.width
    encoder, cell = model.network.encoder, model.network.cell
    projections = kernel_sizes(cell, "attention/key", "attention/value")
    per_token = kernel_sizes(encoder, "abstract_bilstm", "abstract_match", "self_att")
    attention = 2 * width * (tokens**2 + 2 * title * abstract)
    per_row = kernel_sizes(cell, "") - projections + 3 * width * tokens
    return 2 * (tokens * (per_token + projections) + attention + sum(rows) * per_row)


def main(path: str, peers: str) -> None:
    runs = {}
    print("tool     cores  documents/s  one document")
    for tool, python, count, cores in (
        ("yake", peers, DOCUMENTS, 2),
        ("manet", sys.executable, DOCUMENTS, 2),
        ("keybert", peers, KEYBERT_DOCUMENTS, 2),
        ("manet", sys.executable, DOCUMENTS, 1),
        ("keybert", peers, KEYBERT_DOCUMENTS, 1),
    ):
        output = measure(python, TIMER, tool, path, count, cores=cores).output
        run = runs[tool, cores] = json.loads(output.splitlines()[-1])
        print(
            f"{tool:8} {cores:5}  {run['rate']:11.1f}  {1e3 * run['latency']:9.1f} ms"
        )
    ours, yake, keybert = runs["manet", 2], runs["yake", 2], runs["keybert", 2]
    print(f"rate over YAKE's (at least 1.5): {ours['rate'] / yake['rate']:.2f}")
    print(f"rate over KeyBERT's (at least 15): {ours['rate'] / keybert['rate']:.1f}")
    print(f"time over YAKE's (at most 2): {ours['latency'] / yake['latency']:.2f}")

    model = manet_tf.load()
    sample = islice(manet_tf.read_documents(path), COUNTED_DOCUMENTS)
    flop = sum(useful_flop(model, document) for document in sample) / COUNTED_DOCUMENTS
    peak = matrix_rate()
    print(
        f"{flop / 1e6:.0f} MFLOP a document: {flop * ours['rate'] / peak:.0%} of the "
        f"matrix rate of {peak / 1e9:.0f} GFLOP/s"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
