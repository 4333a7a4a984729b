"""What a home remembers about itself: how it is run, and what time it is."""
