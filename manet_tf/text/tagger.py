"""Loading the optional spaCy tagger. Never imports TensorFlow."""

from functools import cache
from typing import Any

from manet_tf.errors import ManetError, missing_extra


@cache
def load_tagger(name: str) -> Any:
    """A spaCy pipeline, by its package's name or its folder."""
    try:
        import spacy
        import thinc.api as thinc
    except ImportError as error:
        raise missing_extra("tagging parts of speech and entities", "tagger") from error
    # spaCy's own BLAS has no fast kernel for recent AMD processors; NumPy's has.
    before = thinc.get_current_ops()
    if before.name == "numpy":
        thinc.set_current_ops(thinc.NumpyOps(use_blis=False))
    try:
        return spacy.load(name, exclude=["parser", "lemmatizer", "senter"])
    except OSError as error:
        raise ManetError(
            f"parts of speech and entities come from the spaCy pipeline {name!r}, "
            f"which is neither a folder nor installed: python -m spacy download {name}"
        ) from error
    finally:
        thinc.set_current_ops(before)
