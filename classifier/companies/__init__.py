"""Company names, aliases and descriptors."""
