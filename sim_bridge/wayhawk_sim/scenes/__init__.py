"""Scenes as engine-neutral data, the warehouse generator, and writers for each engine."""
