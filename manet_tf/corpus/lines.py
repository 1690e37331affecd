"""Lines of UTF-8 text from a plain or compressed file, or standard input."""

import gzip
import json
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from manet_tf.errors import ManetError
from manet_tf.files import StrPath

STANDARD_INPUT = "-"
MAX_LINE_BYTES = 64 * 2**20


def read_lines(path: StrPath) -> Iterator[tuple[str, str]]:
    """Yields each line's place (`file:number`, for messages) and its text."""
    name = "standard input" if path == STANDARD_INPUT else path
    try:
        with _open(path) as file:
            lines = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
            for number, line in enumerate(lines, start=1):
                place = f"{name}:{number}"
                yield place, _decode(line, place)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise ManetError(f"cannot read {name}: {cause}") from error


def parse_json(line: str, place: str) -> Any:
    try:
        return json.loads(line)
    except RecursionError as error:
        raise ManetError(f"{place}: the JSON is nested too deeply") from error
    except ValueError as error:
        cause = getattr(error, "msg", error)
        raise ManetError(
            f"{place}: not JSON Lines, which has one JSON object a line ({cause})"
        ) from error


def _open(path: StrPath) -> AbstractContextManager[Any]:
    if path == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    opener: Any = {".gz": gzip.open, ".xz": lzma.open}.get(Path(path).suffix, open)
    return opener(path, "rb")


def _decode(line: bytes, place: str) -> str:
    if len(line) > MAX_LINE_BYTES:
        raise ManetError(f"{place}: the line is over {MAX_LINE_BYTES // 2**20} MiB")
    try:
        return line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise ManetError(f"{place}: not UTF-8 text; save it as UTF-8") from error
