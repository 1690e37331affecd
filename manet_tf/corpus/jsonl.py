"""Documents from JSON Lines files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from manet_tf.corpus.document import Document, as_document
from manet_tf.corpus.lines import STANDARD_INPUT, parse_json, read_lines
from manet_tf.errors import ManetError
from manet_tf.files import StrPath


def read_documents(*paths: StrPath) -> Iterable[Document]:
    """The documents of JSON Lines files, read lazily and again on each iteration.

    Files may end in `.gz` or `.xz`, and `-` is standard input.
    """
    for path in paths:
        if path != STANDARD_INPUT and not Path(path).exists():
            raise ManetError(f"no such file: {path}")
    return _Files(paths)


class _Files:
    def __init__(self, paths: tuple[StrPath, ...]) -> None:
        self._paths = paths

    def __iter__(self) -> Iterator[Document]:
        for path in self._paths:
            for place, line in read_lines(path):
                if line.strip():
                    yield _parse(line, place)


def _parse(line: str, place: str) -> Document:
    record = parse_json(line, place)
    try:
        return as_document(record)
    except ManetError as error:
        raise ManetError(f"{place}: {error}") from None
