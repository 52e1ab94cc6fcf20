"""The C extensions."""
