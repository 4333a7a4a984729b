"""Scorecards, the analysis of a label set, and their reports."""
