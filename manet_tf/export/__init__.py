"""Writing a model as a SavedModel that TF Serving can run."""
