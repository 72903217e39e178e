"""Simulators, scenes, sensor models and the autopilot emulator."""
