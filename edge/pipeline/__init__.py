"""One frame to its result, and one camera's state over time."""
