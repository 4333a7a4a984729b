"""Learning from a stream: evidence in, knowledge and models out, and the gate that they must pass."""
