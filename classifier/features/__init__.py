"""Terms and feature selection."""
