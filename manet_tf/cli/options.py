"""Options that several commands share."""

from typing import Annotated

from typer import Option

ModelOption = Annotated[
    str | None,
    Option(
        "--model",
        metavar="FOLDER",
        help="A model folder or an export. Default: the bundled model.",
    ),
]
