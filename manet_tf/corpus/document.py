"""A paper, as the rest of the package sees it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from manet_tf.errors import ManetError


@dataclass(frozen=True)
class Document:
    """A title and an abstract, with the authors' keywords if they are known."""

    title: str = ""
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    id: str | int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", _text(self.title, "title"))
        object.__setattr__(self, "abstract", _text(self.abstract, "abstract"))
        object.__setattr__(self, "keywords", _keywords(self.keywords))


DocumentLike = Document | Mapping[str, Any]


def as_document(record: DocumentLike) -> Document:
    if isinstance(record, Document):
        return record
    if not isinstance(record, Mapping):
        raise ManetError(
            "a document must be a record with a title or an abstract, "
            f"not {type(record).__name__}"
        )
    fields = {str(key).strip().lower(): value for key, value in record.items()}
    if "title" not in fields and "abstract" not in fields:
        found = ", ".join(map(str, record)) or "no keys"
        raise ManetError(f"the record has no 'title' or 'abstract' (found: {found})")
    return Document(
        title=fields.get("title", ""),
        abstract=fields.get("abstract", ""),
        keywords=fields.get("keywords", ()),
        id=None if _is_missing(fields.get("id")) else fields["id"],
    )


def encode(text: str) -> bytes:
    """UTF-8 in which a lone surrogate still counts as one character."""
    return text.encode("utf-8", errors="replace")


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _text(value: object, name: str) -> str:
    if _is_missing(value):
        return ""
    if not isinstance(value, str):
        raise ManetError(f"{name} must be text, not {type(value).__name__}")
    return value


def _keywords(value: object) -> tuple[str, ...]:
    if _is_missing(value):
        return ()
    if isinstance(value, str):
        value = value.split(";")
    if not isinstance(value, list | tuple):
        raise ManetError(
            "keywords must be a list or a ';'-separated string, "
            f"not {type(value).__name__}"
        )
    stripped = (_text(keyword, "a keyword").strip() for keyword in value)
    return tuple(keyword for keyword in stripped if keyword)
