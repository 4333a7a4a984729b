"""Taking a home from an earlier release, or to other topics."""
