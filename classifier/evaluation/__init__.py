"""Measures, sampling, label analysis and reports."""
