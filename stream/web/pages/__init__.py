"""One function a page. Each runs in a thread, with a connection to the archive of its own."""
