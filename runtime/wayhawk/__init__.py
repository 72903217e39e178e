"""Wayhawk flies a drone to what its operator names."""
