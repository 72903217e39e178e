"""The error that users are meant to read."""


class ModelError(Exception):
    """A model cannot be fetched, built, loaded or trusted. The message is one line that names the fix."""
