"""Errors that are the user's to act on. Anything else that is raised is a bug."""


class McreportError(Exception):
    """The command line prints the message, with no traceback, and exits with status 2."""


class InputError(McreportError, ValueError):
    """Bad data, settings or usage. The message gives the place, the value and the remedy."""


class NotApplicable(McreportError, ValueError):
    """A method cannot be used on these data. The message is a sentence that the report prints."""
