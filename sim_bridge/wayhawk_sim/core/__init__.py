"""What every engine shares. Imports only NumPy and the wire, because Isaac Sim's Python loads it."""
