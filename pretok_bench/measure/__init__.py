"""The runs that take times: `bench`, `encode` and `stress`."""
