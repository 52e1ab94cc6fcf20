"""A parser per engine: what that engine makes of a regex."""
