"""Reaches another repository for a review, if that repository allows it and nothing private can come out."""

from planharden import limits
from planharden.config.inheritance import may_read
from planharden.config.repository import CONFIG_PATH
from planharden.errors import InputError
from planharden.ports.github import Thread, ThreadReader


async def neighbour(github: ThreadReader, thread: Thread, repository: str) -> ThreadReader:
    """Raises InputError, which says what is missing. Its consent is never cached, so it can be taken back at once."""
    other = await github.elsewhere(repository)
    if other is None:
        raise InputError(
            f"`{repository}` cannot be read: there is no such repository, or planharden is not installed on it "
            "or has no token for it."
        )
    if (await other.about()).is_private and not thread.private:
        raise InputError(f"`{repository}` is private and this repository is public, so nothing of it is read.")
    if not may_read(await other.file(CONFIG_PATH, "", limits.CONFIG_BYTES), thread.repository):
        raise InputError(
            f"`{repository}` has not allowed this repository to read it. Add `readable_by: [{thread.repository}]` to "
            f"`{CONFIG_PATH}` on its default branch, and comment `/harden`."
        )
    return other
