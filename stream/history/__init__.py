"""Bringing in articles from before the feeds were followed."""
