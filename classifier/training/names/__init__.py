"""Fitting the recogniser of company names."""
