"""The run of `verify`: which texts come when, and the verdicts that they add up to."""
