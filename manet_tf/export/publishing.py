"""Publishing a checked version under a base path, atomically."""

import math
import shutil
import uuid
from pathlib import Path

from manet_tf.errors import ManetError
from manet_tf.export.ops import check_ops
from manet_tf.export.saved_model import write_saved_model
from manet_tf.export.warm_up import SAMPLES, write_warm_up
from manet_tf.files import StrPath
from manet_tf.inference.exported import SAVED_MODEL, ExportedModel
from manet_tf.inference.model import KeyphraseModel
from manet_tf.signatures import BASE_PATH, WIDTHS
from manet_tf.versions import next_version


def export_saved_model(model: KeyphraseModel, base_path: StrPath = BASE_PATH) -> Path:
    """Publishes `model` as the next numbered version under `base_path`, and returns it.

    The version appears whole or not at all, and only after it has answered in a
    graph-mode Session as `model` does.
    """
    base = Path(base_path)
    if not isinstance(model, KeyphraseModel):
        raise ManetError(
            f"only a model folder can be exported, not {type(model).__name__}"
        )
    if model.config.text.needs_tagger:
        raise ManetError(
            "this model reads spaCy's tags ('pos' or 'entity'), and an export that "
            "takes raw text cannot hold spaCy; train without them to export"
        )
    if (base / SAVED_MODEL).exists():
        raise ManetError(f"{base} is one version; export to the folder above it")
    base.mkdir(parents=True, exist_ok=True)
    staging = base / f".staging-{uuid.uuid4().hex}"  # not a number, so servers skip it
    try:
        write_saved_model(model, staging)
        check_ops(staging)
        _check_answers(ExportedModel(staging), model)
        write_warm_up(staging)
        _make_readable(staging)
        return _publish(staging, base)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _check_answers(exported: ExportedModel, model: KeyphraseModel) -> None:
    # Scores, not phrases: rounding may swap two phrases that all but tie.
    for width in WIDTHS.values():
        theirs, ours = (
            [
                p.score
                for found in each.predict_many(SAMPLES, top_k=width)
                for p in found
            ]
            for each in (exported, model)
        )
        pairs = zip(theirs, ours, strict=False)
        agree = all(math.isclose(a, b, rel_tol=1e-2, abs_tol=1e-6) for a, b in pairs)
        if not (ours and agree and len(theirs) == len(ours)):
            raise ManetError(
                "the export does not answer as its model does; not published"
            )


def _make_readable(version: Path) -> None:
    """A server usually runs as another user."""
    for path in (version, *version.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def _publish(staging: Path, base: Path) -> Path:
    while True:
        version = base / str(next_version(base))
        try:
            return staging.rename(version)
        except OSError:
            if not version.exists():  # otherwise another export has just taken it
                raise
