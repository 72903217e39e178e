"""Routes and fences, read from the files that planning and mapping tools save."""
