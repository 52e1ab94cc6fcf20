"""Split patterns of published models; installed as `pretok_bench.patterns`."""
