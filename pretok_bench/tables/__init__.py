"""Scanners as the bytes that the kernel loads, and the cache."""
