"""`run --demo`: a fictional newsroom on loopback."""
