"""From an article to its `Observation`: the companies and descriptors that it names."""
