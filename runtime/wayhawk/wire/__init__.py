"""Messages and the simulator protocol. Imports only NumPy, because Isaac Sim's Python loads it."""
