"""A repository: its branches, its collaborators, and what is opened in it."""

from . import shapes
from .conversation import Conversation
from .gitstore import GitStore
from .issue import Issue
from .pull import Pull
from .records import CheckRun, locked

# The coarse `permission` that GitHub reports for each role.
ROLES = {"admin": "admin", "maintain": "write", "write": "write", "triage": "read", "read": "read"}


class Repository:
    def __init__(self, github, full_name, files, private, default_branch):
        self.github, self.id = github, github.next_id()
        self.full_name, self.private, self.default_branch = full_name, private, default_branch
        self.owner, self.name = full_name.split("/")
        self.path = github.folder / f"{full_name}.git"
        self.store = GitStore(self.path, default_branch)
        self.store.commit([f"refs/heads/{default_branch}"], [], files, "maintainer")
        self.installation = None
        self.archived = False
        self.roles = {"maintainer": "write"}
        self.conversations: dict[int, Conversation] = {}
        self.check_runs: list[CheckRun] = []
        self.statuses: list[dict] = []
        self.queue = []
        self.messages: dict[str, str] = {}  # of the commits made through the API

    @property
    def url(self):
        return f"{self.github.server_url}/{self.full_name}"

    @property
    def api_url(self):
        return f"{self.github.api_url}/repos/{self.full_name}"

    @locked
    def grant(self, login, role):
        """Give a role, or with None take it away."""
        if role is not None and role not in ROLES:
            raise ValueError(f"Unknown role {role!r}.")
        self.roles[login.lower()] = role

    @locked
    def rename(self, name, write_status=307):
        """The old name redirects. A client replays a POST that is answered 301 as a GET."""
        former = self.full_name.lower()
        self.name, self.full_name = name, f"{self.owner}/{name}"
        self.github.repos[self.full_name.lower()] = self.github.repos.pop(former)
        self.github.former_names[former] = self, write_status

    @locked
    def leave_installation(self):
        removed = [{"id": self.id, "full_name": self.full_name}]
        payload = {"action": "removed", "installation": {"id": self.installation}, "repositories_removed": removed}
        self.installation = None
        self.github.webhooks.emit("installation_repositories", payload)

    def role(self, login):
        return self.roles.get(login.lower()) or (None if self.private else "read")

    def permission(self, login):
        return ROLES.get(self.role(login), "none")

    def resolve(self, ref):
        if sha := self.store.resolve(ref):
            return sha
        raise KeyError(f"{self.full_name} has no ref {ref!r}.")

    @locked
    def read(self, path, ref="HEAD"):
        return self.store.blobs[self.store.tree(self.resolve(ref))[path].sha]

    @locked
    def commit(self, files, branch=None, by="maintainer"):
        """Commit to a branch, by default the default one. A new branch starts from there."""
        branch = branch or self.default_branch
        for pull in self.open_pulls():
            if pull.branch == branch:
                return pull.push(files, by=by)
        return self.advance(branch, [self.store.resolve(branch) or self.resolve("HEAD")], files, by)

    def advance(self, branch, parents, files, by):
        ref = f"refs/heads/{branch}"
        before = self.store.refs.get(ref, "0" * 40)
        after = self.store.commit([ref], parents, files, by)
        old, new = set(self.store.tree(parents[0])), set(self.store.tree(after))
        commit = {"id": after, "added": sorted(new - old), "removed": sorted(old - new)}
        commit["modified"] = sorted(old & new & set(files))
        self.emit("push", None, by, ref=ref, before=before, after=after, forced=False, commits=[commit])
        return after

    def open_pulls(self):
        """Open pull requests whose branch is in this repository and not in a fork."""
        return [c for c in self.conversations.values() if c.is_pull and c.state == "open" and not c.fork_id]

    @locked
    def open_pull(
        self,
        files,
        author="maintainer",
        draft=False,
        title="Add a plan",
        body="",
        fork=False,
        labels=(),
        base=None,
    ):
        pull = Pull(self, files, title, body, author, draft, fork, base or self.default_branch)
        return self._open(pull, labels)

    @locked
    def open_issue(self, body, title="A plan", author="maintainer", labels=()):
        return self._open(Issue(self, title, body, author), labels)

    def _open(self, conversation, labels):
        self.conversations[conversation.number] = conversation
        # The opened payload carries the labels already; a labeled event for each follows it.
        conversation.labels.extend(labels)
        conversation.announce("opened", conversation.author)
        for name in labels:
            conversation.announce_label("labeled", name, conversation.author)
        return conversation

    def announce_check(self, event, run, action, by):
        shape = shapes.check_run if event == "check_run" else shapes.check_suite
        self.emit(event, action, by, **{event: shape(self, run)})

    def emit(self, event, action, by, **details):
        if event in self.github.events and self.installation:
            self.github.webhooks.emit(
                event,
                {
                    **({"action": action} if action else {}),
                    **details,
                    "repository": shapes.repository(self),
                    "sender": shapes.user(self.github, by),
                    "installation": {"id": self.installation},
                },
            )
