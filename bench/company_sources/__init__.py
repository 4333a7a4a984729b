"""Compile the starter company tables from public packages."""
