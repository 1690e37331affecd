"""How narrow a beam still gives the paper's beam-200 result, and at what cost.

python benchmarks/beam_size.py VALIDATION.jsonl [MODEL]
"""

import sys
import time
from itertools import islice

import manet_tf

DOCUMENTS = 300
BEAM_SIZES = (200, 48, 32, 24, 16, 12, 8)


def main(path: str, model_path: str = "bundled") -> None:
    documents = list(islice(manet_tf.read_documents(path), DOCUMENTS))
    model = manet_tf.load(model_path)
    model.predict("Tracing is not timed")
    print("top k  beam  phrases shared  lists identical  documents/s")
    for top_k in (10, 20):
        reference: list[list[str]] = []
        for beam_size in BEAM_SIZES:
            start = time.perf_counter()
            found = model.predict_many(documents, top_k=top_k, beam_size=beam_size)
            lists = [[phrase.text for phrase in prediction] for prediction in found]
            rate = len(documents) / (time.perf_counter() - start)
            reference = reference or lists
            pairs = list(zip(lists, reference, strict=True))
            shared = sum(len({*a} & {*b}) for a, b in pairs) / sum(map(len, reference))
            same = sum(a == b for a, b in pairs) / len(pairs)
            print(
                f"{top_k:5}  {beam_size:4}  {shared:14.2%}  {same:15.1%}  {rate:11.0f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
