"""Flying a real aircraft: who is in command, the real-time loop, and the operator's controls."""
