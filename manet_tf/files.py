"""Writing a file so that a crash never leaves half of it under its final name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]


def partial_path(path: Path) -> Path:
    return path.with_name(path.name + ".partial")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Writes beside `path` and renames once the bytes are on disk.

    After an error `path` is untouched, and what was written stays in
    `partial_path(path)` until the next write replaces it.
    """
    partial = partial_path(path)
    with partial.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
