"""An emulated PX4 or ArduCopter in front of any simulator. It shares no MAVLink code with the runtime."""
