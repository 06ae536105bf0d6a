"""The error that users are meant to read."""


class CuedIdError(ValueError):
    """A refusal. Its message names the cause and the cure; the command line shows it without a traceback."""
