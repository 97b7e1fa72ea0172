"""A stateful fake GitHub: REST, GraphQL, git over HTTP and webhooks, on top of real bare repositories."""

from .gitstore import Symlink
from .records import CheckRun, Comment, Refused, Review, ReviewComment
from .service import FakeGitHub
from .webhooks import Delivery

__all__ = ["CheckRun", "Comment", "Delivery", "FakeGitHub", "Refused", "Review", "ReviewComment", "Symlink"]
