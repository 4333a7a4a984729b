"""The worker: articles in, events and dead letters out."""
