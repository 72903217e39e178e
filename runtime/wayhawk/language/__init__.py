"""Goal text to a typed mission."""
