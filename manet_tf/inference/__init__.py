"""Beam search, the text-to-phrases graph, and the model that users load."""
