"""A mission's steps into plans."""
