"""`manet predict`."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

from tqdm import tqdm
from typer import Argument, Option

import manet_tf
from manet_tf import Document, ManetError, Prediction
from manet_tf.cli.options import ModelOption
from manet_tf.files import atomic_write, partial_path
from manet_tf.predictor import MAX_SEARCH_SIZE

logger = logging.getLogger(__name__)


def predict(
    files: Annotated[
        list[str] | None,
        Argument(
            help="JSON Lines files with title and abstract; '-' is standard input."
        ),
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="One paper's title.")
    ] = None,
    abstract: Annotated[
        str | None, Option(metavar="TEXT", help="Its abstract.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write JSON Lines here, not to standard output."),
    ] = None,
    top_k: Annotated[
        int, Option(min=1, max=MAX_SEARCH_SIZE, help="The most phrases for a document.")
    ] = 10,
    beam_size: Annotated[
        int | None,
        Option(
            min=1, max=MAX_SEARCH_SIZE, help="The search's width; the paper's is 200."
        ),
    ] = None,
    model: ModelOption = None,
    server: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="Ask a server instead: grpc://host:8500 or http://host:8501.",
        ),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one paper's result as JSON, not as a table.")
    ] = False,
) -> None:
    """Print a paper's keyphrases, or tag every record of some files."""
    if bool(files) == (title is not None or abstract is not None):
        raise ManetError("give either --title and/or --abstract, or files to read")
    if model and server:
        raise ManetError("give --model or --server, not both")
    documents: Iterable[Document] = [Document(title or "", abstract or "")]
    if files:
        documents = manet_tf.read_documents(*files)
    if output == Path("-"):
        output, as_json = None, True
    if output:
        _check_output(output, files or [])

    predictor = manet_tf.Client(server) if server else manet_tf.load(model)
    predictions = predictor.predict_many(documents, top_k=top_k, beam_size=beam_size)
    if not (files or output or as_json):
        _print_table(next(predictions))
        return
    with _opened(output) as file:
        hidden = None if output else True  # a bar would tangle with printed results
        for prediction in tqdm(predictions, unit=" documents", disable=hidden):
            line = json.dumps(prediction.to_dict(), ensure_ascii=False) + "\n"
            file.write(line.encode(errors="backslashreplace"))  # an id's lone surrogate


def _check_output(output: Path, inputs: list[str]) -> None:
    if output.is_dir():
        raise ManetError(f"{output} is a folder; --output takes a file's name")
    if not output.parent.is_dir():
        raise ManetError(f"cannot write {output}: there is no folder {output.parent}")
    if output.resolve() in (Path(name).resolve() for name in inputs):
        raise ManetError(f"{output} is also an input; write the results elsewhere")
    if output.suffix.lower() in (".csv", ".tsv", ".xlsx", ".gz", ".xz"):
        raise ManetError(f"results are plain JSON Lines, so not a {output.suffix} file")


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
    elif output.exists() and not output.is_file():  # a pipe or device: never replace it
        with output.open("wb") as stream:
            yield stream
    else:
        try:
            with atomic_write(output) as file:
                yield file
        except ManetError as error:
            kept = partial_path(output)
            raise ManetError(f"{error}. Earlier results are in {kept}") from error


def _print_table(prediction: Prediction) -> None:
    if prediction.truncated:
        logger.warning(
            "The text is over the model's length limit; its end was not read."
        )
    if not prediction:
        logger.warning("No keyphrases: the text has no content words.")
        return
    width = max(len("keyphrase"), *(len(phrase.text) for phrase in prediction))
    print(f"{'keyphrase':<{width}}  score  found in")
    for phrase in prediction:
        fields = ", ".join(dict.fromkeys(span.field for span in phrase.spans))
        print(f"{phrase.text:<{width}}  {phrase.score:.3f}  {fields or '(absent)'}")
