"""Running a LiteRT bundle. Never imports TensorFlow or Keras."""
