"""Loading the optional spaCy tagger. Never imports TensorFlow."""

from functools import cache
from typing import Any

from manet_tf.errors import ManetError, missing_extra


@cache
def load_tagger(name: str) -> Any:
    """A spaCy pipeline, by its package's name or its folder."""
    try:
        import spacy
    except ImportError as error:
        raise missing_extra("tagging parts of speech and entities", "tagger") from error
    try:
        return spacy.load(name, exclude=["parser", "lemmatizer", "senter"])
    except OSError as error:
        raise ManetError(
            f"parts of speech and entities come from the spaCy pipeline {name!r}, "
            f"which is neither a folder nor installed: python -m spacy download {name}"
        ) from error
