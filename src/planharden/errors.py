"""Failures whose message is written for the person who can mend them."""


class InputError(Exception):
    """Bad usage or input. The message is one line and is shown as it stands."""


class UnreadableError(InputError):
    """A file that cannot be read as a plan or as configuration."""


class StoreError(Exception):
    """The database is down, or its disk is full. The message holds no password and no stored text."""


class LeaseLostError(Exception):
    """Another worker may be doing this job by now."""
