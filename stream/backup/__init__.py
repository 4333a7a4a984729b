"""Copying a live home into one file, and back."""
