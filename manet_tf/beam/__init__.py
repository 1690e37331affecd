"""Tagging on many machines with Apache Beam. See docs/scaling.md."""

from manet_tf.errors import missing_extra

try:
    from manet_tf.beam.transform import PredictKeyphrases
except ImportError as error:
    raise missing_extra("manet_tf.beam", "beam") from error

__all__ = ["PredictKeyphrases"]
