"""Flight logs in MCAP: recording, the live view and replay."""
