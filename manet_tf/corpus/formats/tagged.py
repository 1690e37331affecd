"""RIS, Web of Science plain text and MEDLINE: a tag, its value, then wrapped lines.

The libraries for these either hold a whole file in memory, drop a record without its
end tag, or refuse a tag that they do not know.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from manet_tf.corpus.lines import MAX_RECORD_CHARACTERS, TOO_LONG, numbered_lines
from manet_tf.corpus.records import RawRecord


class Dialect(NamedTuple):
    signature: re.Pattern[str]
    # The exact column layout, so that a wrapped "RESULTS: none" is not a tag.
    tagged_line: re.Pattern[str]
    first_tag: str
    outside_tags: frozenset[str]  # these end a record, or stand between records
    listed_tags: frozenset[str]  # each of their wrapped lines is an item of its own


DIALECTS = (
    Dialect(
        re.compile(r"^TY  ?- ", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9])\s\s?[-–](?:\s|$)(.*)"),
        "TY",
        frozenset({"ER"}),
        frozenset({"KW"}),
    ),
    Dialect(
        re.compile(r"^PMID- ", re.MULTILINE),
        re.compile(r"(?=.{4}[-–])([A-Z][A-Z0-9]+)\s*[-–](?:\s|$)(.*)"),
        "PMID",
        frozenset(),
        frozenset(),
    ),
    Dialect(
        re.compile(r"^(FN .*\s+VR \d|PT [A-Z]\s*\n[A-Z][A-Z0-9] )", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9])(?:\s|$)(.*)"),
        "PT",
        frozenset({"FN", "VR", "ER", "EF"}),
        frozenset({"AU", "AF", "BE", "C1", "CR"}),
    ),
)
_PROSE_TAGS = frozenset({"TI", "T1", "AB", "N2"})


def read_tagged(text: TextIO, dialect: Dialect) -> Iterator[RawRecord]:
    parts: dict[str, list[str]] = {}  # for each tag, separators and values by turns
    start, size, tag = 0, 0, None
    for number, line in numbered_lines(text):
        match = dialect.tagged_line.match(line)
        if match:
            tag, value = match[1], match[2].strip()
            if parts and (tag == dialect.first_tag or tag in dialect.outside_tags):
                yield _record(start, parts, size)
                parts = {}
            if tag in dialect.outside_tags:
                tag = None
            elif not parts:
                start, size = number, 0
            separator = " " if tag in _PROSE_TAGS else "; "
        else:
            value, separator = line.strip(), "; " if tag in dialect.listed_tags else " "
        if tag and (match or value):
            size += len(line)
            kept = (separator, value) if size <= MAX_RECORD_CHARACTERS else ()
            parts.setdefault(tag, []).extend(kept)
    if parts:
        yield _record(start, parts, size)


def _record(line: int, parts: dict[str, list[str]], size: int) -> RawRecord:
    fields = {tag: "".join(pieces[1:]).strip() for tag, pieces in parts.items()}
    if _PROSE_TAGS.isdisjoint(fields):
        fields["TI"] = ""  # a record with no text is empty, not broken
    return RawRecord(line, fields, TOO_LONG if size > MAX_RECORD_CHARACTERS else None)
