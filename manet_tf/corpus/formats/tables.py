"""What CSV, TSV and xlsx share: finding the header, and rows as records."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from manet_tf.corpus.columns import (
    Columns,
    find_columns,
    list_names,
    warn_of_missing_text,
)
from manet_tf.corpus.records import RawRecord
from manet_tf.errors import ManetError

HEADER_SEARCH_ROWS = 30


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]
    problem: str | None = None


def header_merit(cells: Sequence[Any], columns: Columns) -> tuple[int, int]:
    """How many roles a row names, and its width. (0, 0) without a text column."""
    found = find_columns(tuple(map(str, cells)), columns)
    if not (found["title"] or found["abstract"]):
        return 0, 0
    return sum(map(bool, found.values())), len(cells)


def best_header(rows: Iterable[Row], columns: Columns) -> Row | None:
    """A heading or notes may stand above the header, and may even say "Title"."""
    best = max(rows, key=lambda row: header_merit(row.cells, columns)[0], default=None)
    return best if best and header_merit(best.cells, columns)[0] else None


def no_header_error(name: str, rows: Iterable[Row]) -> ManetError:
    widest: Sequence[Any] = max(
        (_trimmed(row.cells) for row in rows), key=len, default=[]
    )
    return ManetError(
        f"{name} has no title or abstract column. Name them with --title-column and "
        f"--abstract-column. Columns found: {list_names(widest)}"
    )


def table_records(
    name: str, header: Row, rows: Iterable[Row], columns: Columns
) -> Iterator[RawRecord]:
    """The records under `header`. Blank rows and repeats of the header are none."""
    labels = _trimmed([str(cell).strip() for cell in header.cells])
    _check_header(name, labels, columns)
    names = _unique(labels)
    for line, cells, problem in rows:
        cells = _trimmed(cells)
        if line <= header.line or not (cells or problem):
            continue
        if (
            len(cells) == len(labels)
            and [str(cell).strip() for cell in cells] == labels
        ):
            continue
        if len(cells) > len(header.cells):
            problem = problem or too_wide(len(cells), len(labels))
        row_names = (
            names
            if len(cells) <= len(names)
            else _unique([*labels, *[""] * (len(cells) - len(labels))])
        )
        yield RawRecord(
            line, dict(zip_longest(row_names, cells, fillvalue="")), problem
        )


def too_wide(cells: int, columns: int) -> str:
    return f"{cells} cells under {columns} columns; is a quote missing?"


def _check_header(name: str, labels: list[str], columns: Columns) -> None:
    found, listed = find_columns(tuple(labels), columns), list_names(labels)
    for role, choice in columns._asdict().items():
        if choice is not None and not found[role]:
            raise ManetError(
                f"{name} has no column {choice!r}. Columns found: {listed}"
            )
    for role in ("title", "abstract"):
        if len(found[role]) > 1:
            raise ManetError(
                f"{name} has several {role} columns ({list_names(found[role])}): "
                f"choose one with --{role}-column. Columns found: {listed}"
            )
    warn_of_missing_text(name, labels, columns)


def _trimmed(cells: Sequence[Any]) -> list[Any]:
    kept = list(cells)
    while kept and isinstance(kept[-1], str) and not kept[-1].strip():
        kept.pop()
    return kept


def _unique(labels: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, label in enumerate(labels, start=1):
        name = label or f"Column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)
