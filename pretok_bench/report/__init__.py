"""Saved results to Markdown, charts and exports. Nothing here runs an engine."""
