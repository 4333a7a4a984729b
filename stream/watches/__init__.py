"""Watches: filters with a name, a topic, and perhaps somewhere to send their matches."""
