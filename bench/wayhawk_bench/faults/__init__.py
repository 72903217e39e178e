"""The fault campaign: short simulated flights through real MAVLink bytes, each with something going wrong."""
