"""The stages that score sectors, one a file, and the combinations that decide. See `interface.py`."""
