"""The one error that users are meant to read."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and, where it can, the fix.

    The command prints it and exits with status 2; a page shows it as plain text.
    """
