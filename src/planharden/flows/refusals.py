"""Going on without a write that GitHub refuses for good."""

from collections.abc import Iterator
from contextlib import contextmanager

from planharden.ports import GitHubError


@contextmanager
def unless_refused(*statuses: int) -> Iterator[None]:
    """Ends the block at a refusal with one of these statuses, or with any. What a retry may cure is still raised."""
    try:
        yield
    except GitHubError as error:
        if error.transient or (statuses and error.status not in statuses):
            raise
