"""Issues, with their sub-issues and dependencies."""

from . import shapes
from .conversation import Conversation
from .records import Refused, locked

MOST_SUB_ISSUES = 100


class Issue(Conversation):
    def __init__(self, repo, title, body, author):
        super().__init__(repo, title, body, author)
        self.parent: Issue | None = None
        self.sub_issues: list[Issue] = []
        self.blocked_by: list[Issue] = []
        self.blocking: list[Issue] = []
        self.deleted = False
        self.moved_to: Issue | None = None

    @locked
    def delete(self, by="maintainer"):
        self.deleted = True
        self.announce("deleted", by)

    @locked
    def transfer(self, repo, by="maintainer"):
        """The issue gets a new number there, and takes its comments and labels along."""
        moved = self.moved_to = Issue(repo, self.title, self.body, self.author)
        repo.conversations[moved.number] = moved
        moved.labels, moved.timeline, moved.all_comments = self.labels[:], self.timeline[:], self.all_comments
        self.all_comments = []
        for comment in moved.all_comments:
            comment.parent = moved
        self.announce("transferred", by)
        return moved

    @locked
    def add_sub_issue(self, child, by="maintainer"):
        self._require_relatable(child)
        if child.repo.owner.lower() != self.repo.owner.lower():
            raise Refused("A sub-issue must have the same owner as its parent.")
        if child.parent:
            raise Refused("A sub-issue can have only one parent.")
        if child in self._ancestors():
            raise Refused("An issue cannot be a sub-issue of its own descendant.")
        if len(self.sub_issues) >= MOST_SUB_ISSUES:
            raise Refused(f"An issue can have at most {MOST_SUB_ISSUES} sub-issues.")
        child.parent = self
        self.sub_issues.append(child)
        ends = ("sub_issue_added", "parent_issue", self), ("parent_issue_added", "sub_issue", child)
        _announce("sub_issues", by, *ends)

    @locked
    def block_on(self, other, by="maintainer"):
        self._require_relatable(other)
        if other in self.blocked_by or other in self.blocking:
            raise Refused("One of the two issues blocks the other already.")
        self.blocked_by.append(other)
        other.blocking.append(self)
        ends = ("blocked_by_added", "blocked_issue", self), ("blocking_added", "blocking_issue", other)
        _announce("issue_dependencies", by, *ends)

    def _ancestors(self):
        return [self.parent, *self.parent._ancestors()] if self.parent else []

    def _require_relatable(self, other):
        if not self.github.has_sub_issues:
            raise Refused("This server has neither sub-issues nor dependencies.")
        if other.is_pull or other is self:
            raise Refused("An issue can be related only to another issue.")


def _announce(event, by, one, other):
    """Each end's repository hears of a link under an action of its own, and is told the other's repository."""
    both = {}
    for _, name, issue in (one, other):
        both |= {f"{name}_id": issue.id, name: shapes.issue(issue)}
    for (action, _, near), (_, name, far) in ((one, other), (other, one)):
        near.repo.emit(event, action, by, **both, **{f"{name}_repo": shapes.repository(far.repo)})
