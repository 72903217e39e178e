"""Depth frames into a map of free, occupied and unknown space."""
