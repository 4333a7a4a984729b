"""The model file and its checks."""
