"""Images into remembered objects."""
