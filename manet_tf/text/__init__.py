"""From raw strings to the tensors that the network reads."""
