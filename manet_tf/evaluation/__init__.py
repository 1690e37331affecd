"""Scores under the published evaluation rules. Never imports TensorFlow."""
