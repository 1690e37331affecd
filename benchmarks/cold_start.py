"""Time and memory from a new process to its answer, against `import tensorflow`.

python benchmarks/cold_start.py DOCUMENTS.jsonl BUNDLE.tflite

Run it in an environment like a user's: `pip install '.[litert]'`, not editable. Keras
imports pandas and scikit-learn if it finds them, which would flatter every ratio.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import measure

import manet_tf

ROUNDS = 7


def main(path: str, bundle: str) -> None:
    paper = next(iter(manet_tf.read_documents(path)))
    manet = Path(sys.executable).with_name("manet")
    predict = [manet, "predict", "--title", paper.title, "--abstract", paper.abstract]
    commands = {
        "import tensorflow": [sys.executable, "-c", "import tensorflow"],
        "manet predict": predict,
        "manet --help": [manet, "--help"],
        "manet predict, LiteRT": [*predict, "--model", bundle],
    }
    with tempfile.TemporaryDirectory() as os.environ["MANET_CACHE"]:
        first = measure(*predict)
        rounds = [
            {name: measure(*command) for name, command in commands.items()}
            for _ in range(ROUNDS)
        ]
    seconds = {n: statistics.median(r[n].seconds for r in rounds) for n in commands}
    print(f"{'manet predict, first run':26}{first.seconds:6.2f} s")
    for name, median in seconds.items():
        ratio, peak = median / seconds["import tensorflow"], rounds[-1][name].megabytes
        print(f"{name:26}{median:6.2f} s  {ratio:5.3f} of the import  {peak:4.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
