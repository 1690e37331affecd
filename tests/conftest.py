import hypothesis
import pytest

import manet_tf
from manet_tf.startup import import_tensorflow
from tests import toy

import_tensorflow()

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def untrained():
    """A tiny model whose weights are all random, the zero-initialised ones too."""
    import numpy as np

    model = manet_tf.build(toy.documents(40), toy.config())
    rng = np.random.default_rng(0)
    for weight in model.network.weights:
        weight.assign(weight.numpy() + rng.normal(0, 0.2, weight.shape))
    return model


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    """The folder of a run that learnt the toy task."""
    folder = tmp_path_factory.mktemp("toy") / "model"
    manet_tf.train(
        toy.documents(480),
        folder,
        valid=toy.documents(32, seed=1),
        config=toy.config(training={"epochs": 4}),
    )
    return folder


@pytest.fixture(scope="session")
def toy_model(toy_folder):
    return manet_tf.load(toy_folder)


@pytest.fixture(scope="session")
def bundled():
    return manet_tf.load()
