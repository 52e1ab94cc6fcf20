"""The errors that callers can catch. Each message is one line that names the cause."""


class PretokError(Exception):
    """Base of every error that this package raises on purpose."""


class PatternError(PretokError, ValueError):
    """A regex is malformed in its dialect, ambiguous without one, or past a size limit."""


class UnsupportedError(PretokError):
    """A valid model that one engine cannot run exactly. Other engines may."""


class ModelError(PretokError, ValueError):
    """A model is unknown, or its file cannot be read or reproduced."""


class InputError(PretokError, ValueError):
    """A text or a file cannot be used as it is."""
