"""The table of Wikipedia features that a user may give Maui."""

import csv
import math
from dataclasses import dataclass

from manet_tf.corpus.lines import read_lines
from manet_tf.errors import ManetError
from manet_tf.evaluation.matching import Matcher, Stems
from manet_tf.files import StrPath


@dataclass(frozen=True)
class PhraseTable:
    rows: dict[Stems, list[float]]
    width: int

    def row(self, stems: Stems) -> list[float]:
        return self.rows.get(stems) or [0.0] * self.width


def read_phrase_table(path: StrPath) -> PhraseTable:
    """A header, then a phrase and its numbers on each line. A stem's first row wins."""
    lines = ((place, line) for place, line in read_lines(path) if line.strip())
    _, header = next(lines, ("", ""))
    delimiter = max(",;\t", key=header.count)
    width = len(_cells(header, delimiter)) - 1
    rows: dict[Stems, list[float]] = {}
    matcher = Matcher()
    for place, line in lines:
        try:
            phrase, *cells = _cells(line, delimiter)
            values = [float(cell) for cell in cells]
        except (ValueError, csv.Error):
            values = []
        if not (0 < width == len(values) and all(map(math.isfinite, values))):
            raise ManetError(
                f"{place}: expected a phrase, then a number for each further column"
            )
        rows.setdefault(matcher.stems(phrase), values)
    if not rows:
        raise ManetError(f"{path} needs a header and at least one phrase")
    return PhraseTable(rows, width)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter), [])
