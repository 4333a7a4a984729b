import classifier  # noqa: F401  It finds the compiled modules of both packages.
