"""The error that users are meant to read."""


class Refused(Exception):
    """Bad input or set-up. The message is one line that names the cause and, where there is one, the fix."""
