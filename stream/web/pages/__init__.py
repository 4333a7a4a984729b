"""One function a page. Each runs in a thread, with that thread's connection to the archive."""
