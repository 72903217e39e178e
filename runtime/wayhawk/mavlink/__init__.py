"""The link to a PX4 or ArduCopter autopilot. NED exists only in here."""
