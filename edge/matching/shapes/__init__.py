"""Edge-based shape matching on a pyramid."""
