"""From wrongly split texts to their causes, each with a shortest text."""
