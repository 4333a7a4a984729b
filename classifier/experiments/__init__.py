"""Comparing methods on labelled data, as a recipe asks."""
