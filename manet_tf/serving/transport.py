"""What the client asks of a protocol."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol


class Target(NamedTuple):
    """A served model: its newest version, unless a version or a label is given."""

    name: str
    version: int | None = None
    label: str | None = None


class Transport(Protocol):
    def predict(
        self, signature: str, inputs: Mapping[str, list[bytes]], timeout: float
    ) -> dict[str, list[Any]]:
        """One attempt: each output as nested lists, or a `ServerError`."""

    def close(self) -> None: ...
