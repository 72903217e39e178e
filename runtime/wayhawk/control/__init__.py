"""A plan into safe setpoints."""
