"""`manet export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import manet_tf
from manet_tf.cli.options import ModelOption
from manet_tf.signatures import BASE_PATH


def export(
    model: ModelOption = None,
    output: Annotated[
        Path,
        Option("--output", "-o", help="The base path that holds numbered versions."),
    ] = Path(BASE_PATH),
) -> None:
    """Publish a model as the next SavedModel version, for TF Serving."""
    loaded = manet_tf.load(model)
    if not isinstance(loaded, manet_tf.KeyphraseModel):
        raise manet_tf.ManetError(f"{model} is an export already; give a model folder")
    print(manet_tf.export_saved_model(loaded, output))
