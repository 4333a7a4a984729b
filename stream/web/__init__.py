"""The console: read, search and correct the stream in a browser."""
