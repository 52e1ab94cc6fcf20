"""Worker processes, and the client that talks to them."""
