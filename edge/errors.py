"""The error that users can put right."""


class InputError(ValueError):
    """Bad usage, configuration or input. The message is one line with the cause and the remedy."""
