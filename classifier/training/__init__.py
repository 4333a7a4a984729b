"""Fitting models to labelled articles."""
