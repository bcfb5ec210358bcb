"""The error of a source that users can put right."""


class SourceError(Exception):
    """A source or picture cannot be read. The message is one line with the cause and the remedy."""
