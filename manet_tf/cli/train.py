"""`manet train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import manet_tf
from manet_tf.config import Config, read_settings


def train(
    files: Annotated[
        list[str],
        Argument(help="JSON Lines files with title, abstract and keywords."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="The model folder to write.")
    ],
    valid: Annotated[
        str | None, Option(metavar="FILE", help="Documents for early stopping.")
    ] = None,
    config: Annotated[
        str | None, Option(metavar="FILE", help="A TOML file of settings, or 'paper'.")
    ] = None,
    init: Annotated[
        str | None,
        Option(metavar="MODEL", help="Fine-tune this model folder, or 'bundled'."),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on from the output folder's checkpoint.")
    ] = False,
    max_minutes: Annotated[
        float | None,
        Option(min=0, help="Stop cleanly, ready to resume, after this long."),
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the documents.")] = None,
    seed: Annotated[
        int | None, Option(help="Seeds weights, order and dropout.")
    ] = None,
) -> None:
    """Train a model, or fine-tune one, on documents with keywords."""
    if "-" in (*files, valid):
        raise manet_tf.ManetError(
            "training reads its files many times, so not from '-'"
        )
    settings = read_settings(config) if config else {}
    Config().updated(settings)  # a mistake in the file shows before TensorFlow loads
    for name, value in (("epochs", epochs), ("seed", seed)):
        if value is not None:
            settings.setdefault("training", {})[name] = value
    documents = manet_tf.read_documents(*files)
    valid_documents = manet_tf.read_documents(valid) if valid else None
    manet_tf.train(
        documents,
        output,
        valid=valid_documents,
        config=settings,
        init=init,
        resume=resume,
        max_minutes=max_minutes,
    )
