"""The HTTP service, and `Remote`, which calls it without needing the server's packages."""
