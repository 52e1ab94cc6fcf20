"""Unicode 16.0: sets of characters, properties and case folding."""

VERSION = "16.0"
