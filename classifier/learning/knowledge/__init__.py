"""From observations to a knowledge base. Predicted sectors never enter it."""
