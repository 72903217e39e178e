"""What the operator sees of a flight."""
