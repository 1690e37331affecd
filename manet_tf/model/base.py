"""What the layers share."""

import inspect
from typing import Any

import keras

Tensor = Any  # a tensor of whichever back end Keras runs on
Shape = tuple[int | None, ...]

PAD = 0  # the padding id of every vocabulary


class ConfiguredLayer(keras.layers.Layer):
    """A layer that keeps each constructor argument as an attribute of that name."""

    def get_config(self) -> dict[str, Any]:
        parameters = inspect.signature(type(self).__init__).parameters
        names = [name for name in parameters if name not in ("self", "kwargs")]
        return super().get_config() | {name: getattr(self, name) for name in names}
