import pytest

import manet_tf


@pytest.fixture(scope="session")
def exported(bundled, tmp_path_factory):
    """Version 1 of the bundled model."""
    return manet_tf.export_saved_model(
        bundled, tmp_path_factory.mktemp("export") / "manet"
    )
