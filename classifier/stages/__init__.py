"""The stages that score sectors, and the ways to combine them."""
