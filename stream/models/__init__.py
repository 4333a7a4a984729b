"""The model store, and downloads of pretrained models."""
