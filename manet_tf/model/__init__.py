"""The network. Imports Keras only, so it runs on any Keras back end."""
