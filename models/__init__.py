"""The shipped templates and networks."""
