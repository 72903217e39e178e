"""Where the aircraft can go, and where it is worth looking from."""
