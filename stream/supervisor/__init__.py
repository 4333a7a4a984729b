"""`run`: the four daemons under one supervisor, or their work done once."""
