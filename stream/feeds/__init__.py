"""From feed addresses to records on the articles topic."""
