"""What an issue and a pull request have in common."""

from . import shapes
from .records import Comment, Refused, locked, moment, timestamp, with_version


class Conversation:
    is_pull = False

    def __init__(self, repo, title, body, author):
        self.github, self.repo = repo.github, repo
        self.id, self.number = self.github.next_id(), len(repo.conversations) + 1
        self.title, self.body, self.author = title, body, author
        self.state, self.closed_at = "open", None
        self.state_reason = None
        self.is_locked = False
        self.created_at = self.updated_at = timestamp()
        self.versions = []
        self.labels: list[str] = []
        self.timeline: list[dict] = []
        self.all_comments: list[Comment] = []

    @property
    def url(self):
        return f"{self.repo.url}/{'pull' if self.is_pull else 'issues'}/{self.number}"

    @property
    @locked
    def comments(self):
        return [comment for comment in self.all_comments if type(comment) is Comment]

    @locked
    def comment(self, body, author="maintainer", by_mail=False):
        comment = Comment(self.github.next_id(), self, author, body, by_mail=by_mail)
        self.all_comments.append(comment)
        self.announce_comment(comment, "created", author)
        return comment

    @locked
    def label(self, name, by="maintainer"):
        if name not in self.labels:
            self.labels.append(name)
            self.announce_label("labeled", name, by)

    @locked
    def unlabel(self, name, by="maintainer"):
        self.labels.remove(name)
        self.announce_label("unlabeled", name, by)

    @locked
    def lose_label(self, name, by="maintainer"):
        """The label is deleted from the repository, so the event cannot name it."""
        self.labels.remove(name)
        self.announce("unlabeled", by)

    @locked
    def edit(self, body=None, by=None, title=None):
        wanted = {"body": body, "title": title}
        changes = {
            name: {"from": getattr(self, name)}
            for name, value in wanted.items()
            if value is not None and value != getattr(self, name)
        }
        if "body" in changes:
            self.versions = with_version(self, body, by or self.author)
        if "title" in changes:
            self._record("renamed", by or self.author, rename={"from": self.title, "to": title})
        for name in changes:
            setattr(self, name, wanted[name])
        if changes:
            self.announce("edited", by or self.author, changes=changes)

    @locked
    def close(self, by="maintainer", reason="completed"):
        if reason not in ("completed", "not_planned", "duplicate"):
            raise Refused(f"{reason!r} is not a reason to close an issue.")
        self._change_state("closed", "closed", by, reason)

    @locked
    def reopen(self, by="maintainer"):
        self._change_state("open", "reopened", by, "reopened")

    def _change_state(self, state, action, by, reason):
        if self.state == state:
            raise Refused(f"#{self.number} is {state} already.")
        self.state, self.closed_at = state, moment() if state == "closed" else None
        self.state_reason = None if self.is_pull else reason
        self._record(action, by)
        self.announce(action, by)

    def announce_label(self, action, name, by):
        label = shapes.label(self.repo, name)
        self._record(action, by, label={"name": name, "color": label["color"]})
        self.announce(action, by, label=label)

    def _record(self, event, by, **details):
        actor = shapes.user(self.github, by)
        entry = {"id": self.github.next_id(), "event": event, "actor": actor, "created_at": moment()}
        self.timeline.append(entry | details)

    def announce(self, action, by, **details):
        self.updated_at = timestamp()
        self.repo.emit("issues", action, by, issue=shapes.issue(self), **details)

    def announce_comment(self, comment, action, by, **details):
        self.updated_at = timestamp()
        details |= {"issue": shapes.issue(self), "comment": shapes.comment(comment)}
        self.repo.emit("issue_comment", action, by, **details)
