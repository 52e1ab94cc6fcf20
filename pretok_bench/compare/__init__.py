"""Whether one build is slower than another, and how sure that is. The wording is in report/."""
