"""Tokens, and what is known about each word."""
