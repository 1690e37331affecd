"""The input pipeline and the resumable training run."""
