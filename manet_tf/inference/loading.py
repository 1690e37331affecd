"""Opening a model of whichever kind a path holds."""

from pathlib import Path
from typing import overload

from manet_tf.config import PRESETS
from manet_tf.errors import ManetError
from manet_tf.files import StrPath
from manet_tf.inference import folder
from manet_tf.inference.exported import SAVED_MODEL, ExportedModel
from manet_tf.inference.model import KeyphraseModel
from manet_tf.versions import list_versions

BUNDLED = PRESETS / "manet_base_en"


@overload
def load(model: None = None) -> KeyphraseModel: ...
@overload
def load(model: StrPath) -> KeyphraseModel | ExportedModel: ...
def load(model: StrPath | None = None) -> KeyphraseModel | ExportedModel:
    """Opens the bundled model, a model folder, or an export.

    An export is one version's folder, or a base path, which gives its newest version.
    It can only predict.
    """
    path = _resolve(model)
    versions = {} if (path / folder.CONFIG).exists() else list_versions(path)
    newest = versions[max(versions)] if versions else path
    return (
        ExportedModel(newest) if (newest / SAVED_MODEL).exists() else load_folder(path)
    )


def load_folder(model: StrPath | None) -> KeyphraseModel:
    path = _resolve(model)
    loaded = KeyphraseModel(folder.read_config(path), folder.read_vocabulary(path))
    digest = folder.read_weights(path, loaded.network)
    loaded.name = f"{path.resolve().name}@{digest}"
    return loaded


def _resolve(model: StrPath | None) -> Path:
    path = BUNDLED if model is None or model == "bundled" else Path(model)
    if not path.is_dir():
        raise ManetError(f"no model folder at {path}")
    return path
