"""Pull requests: their commits, their diff, and the reviews anchored to it."""

from dataclasses import replace

from . import shapes
from .conversation import Conversation
from .records import MergeGroup, Refused, Review, ReviewComment, locked, moment, timestamp
from .suggestions import apply_suggestions


class Pull(Conversation):
    is_pull = True

    def __init__(self, repo, files, title, body, author, draft, fork, base, twin=None):
        super().__init__(repo, title, body, author)
        self.pull_id = self.github.next_id()
        self.fork_id = self.github.next_id() if fork else None
        # None once the fork is deleted.
        self.fork_owner = author
        self.draft, self.merged_at = draft, None
        self.branch, self.base_branch = f"change-{self.number}", base
        self.no_patch: set[str] = set()
        self.heads: list[str] = []
        self.all_reviews: list[Review] = []
        self.resolvers: dict[str, str] = {}  # by thread id
        if twin:
            self.branch = twin.branch
            self._follow(twin.head)
        else:
            self._commit(repo.resolve(base), files, author)

    @property
    def head(self):
        return self.heads[-1]

    @locked
    def read(self, path):
        return self.repo.read(path, self.head).decode()

    def _commit(self, parent, files, by):
        ref = f"refs/pull/{self.number}/head" if self.fork_id else f"refs/heads/{self.branch}"
        self._follow(
            self.repo.store.commit([*dict.fromkeys([ref, f"refs/pull/{self.number}/head"])], [parent], files, by)
        )

    def _follow(self, head):
        self.heads.append(head)
        self.pushed_at = moment() if self.fork_id else None
        self.repo.store.point(f"refs/pull/{self.number}/head", head)
        # As on GitHub, base.sha is where the base branch was at the last push, not where it is now.
        self.base = self.repo.resolve(self.base_branch)

    @locked
    def push(self, files, force=False, by=None):
        """Add a commit. With `force`, replace the branch's commits by one that also holds their changes."""
        before = parent = self.head
        if self.state != "open":
            raise Refused("A closed pull request does not follow its branch.")
        if force:
            parent = self.repo.store.merge_base(self.base, before)
            files = self.repo.store.edits(parent, before) | files
        self._commit(parent, files, by or self.author)
        for pull in [self, *(p for p in self.repo.open_pulls() if p.branch == self.branch and p is not self)]:
            if pull is not self:
                pull._follow(self.head)
            pull.announce("synchronize", by or self.author, before=before, after=self.head)
        return self.head

    @locked
    def delete_fork(self):
        self.close(self.fork_owner)
        self.fork_owner = None

    @locked
    def retarget(self, base, by=None):
        changes = {"base": {"ref": {"from": self.base_branch}, "sha": {"from": self.base}}}
        self.base_branch, self.base = base, self.repo.resolve(base)
        self.announce("edited", by or self.author, changes=changes)

    @locked
    def open_twin(self, base, by="maintainer"):
        """Open a second pull request from the same branch."""
        if base == self.base_branch:
            raise Refused("A pull request from this branch into that one exists already.")
        return self.repo._open(Pull(self.repo, {}, self.title, "", by, False, False, base, twin=self), ())

    @locked
    def enqueue(self, files=None, by="maintainer"):
        """Add it to the merge queue, and give the group. `files` are those that both sides changed, as merged."""
        store, branch = self.repo.store, self.base_branch
        ahead = [group.head for group in self.repo.queue if group.pull.base_branch == branch]
        parent = ahead[-1] if ahead else self.repo.resolve(branch)
        ref = f"refs/heads/gh-readonly-queue/{branch}/pr-{self.number}-{parent}"
        edits = store.edits(store.merge_base(parent, self.head), self.head) | (files or {})
        self.repo.queue.append(group := MergeGroup(self, store.commit([ref], [parent, self.head], edits, by)))
        shape = {"head_sha": group.head, "head_ref": ref, "base_sha": parent, "base_ref": f"refs/heads/{branch}"}
        self.repo.emit("merge_group", "checks_requested", by, merge_group=shape)
        return group

    @locked
    def review(self, body, author="maintainer", state="COMMENTED"):
        return self.add_review(author, body, state, self.head)

    @locked
    def mark_ready(self, by=None):
        if not self.draft:
            raise Refused("The pull request is not a draft.")
        self.draft = False
        self._record("ready_for_review", by or self.author)
        self.announce("ready_for_review", by or self.author)

    @locked
    def merge(self, by="maintainer"):
        """Merge file by file: a file that both sides changed is a conflict."""
        if self.draft or self.state != "open":
            raise Refused("Only an open pull request that is not a draft can be merged.")
        store, tip = self.repo.store, self.repo.resolve(self.base_branch)
        start = store.merge_base(tip, self.head)
        ours, theirs = store.edits(start, self.head), store.edits(start, tip)
        if conflicts := [path for path in ours if theirs.get(path, ours[path]) != ours[path]]:
            raise Refused(f"Merge conflict in {conflicts}.")
        sha = self.repo.advance(self.base_branch, [tip, self.head], ours, by)
        self.merged_at = timestamp()
        self._record("merged", by, commit_id=sha)
        self.close(by)
        return sha

    @locked
    def reopen(self, by="maintainer"):
        if self.merged_at:
            raise Refused("A merged pull request cannot be reopened.")
        super().reopen(by)

    @property
    @locked
    def commits(self):
        """The SHAs on top of the base, oldest first."""
        store = self.repo.store
        own = store.ancestors(self.head) - store.ancestors(self.base)
        return [sha for sha in store.commits if sha in own]

    def changes(self, commit=None):
        """The pull request's diff as of one of its commits, by path."""
        store, commit = self.repo.store, commit or self.head
        return store.changes(store.merge_base(self.base, commit), commit)

    def follow(self, anchor, commit):
        """Carry an anchor from `commit` to the head. None if its lines changed or left the diff."""
        old_rows = anchor.rows(self.changes(commit).get(anchor.path))
        if since := self.repo.store.changes(commit, self.head).get(anchor.path):
            line = since.follow(anchor.line) if anchor.side == "RIGHT" else anchor.line
            start = since.follow(anchor.start_line) if anchor.start_side == "RIGHT" else anchor.start_line
            if line is None or (anchor.start_line and start is None):
                return None
            anchor = replace(anchor, line=line, start_line=start)
        rows = anchor.rows(self.changes().get(anchor.path))
        return anchor if rows and [row.text for row in rows] == [row.text for row in old_rows] else None

    @property
    @locked
    def reviews(self):
        """Reviews that someone wrote. The REST listing also has the empty ones that wrap replies."""
        return [review for review in self.all_reviews if not review.implicit]

    @property
    @locked
    def review_comments(self):
        return [c for c in self.all_comments if isinstance(c, ReviewComment) and c.review.state != "PENDING"]

    @locked
    def add_review(self, author, body, state, commit, comments=(), implicit=False):
        review = Review(self.github.next_id(), self, author, body, state=state, commit_id=commit, implicit=implicit)
        self.all_reviews.append(review)
        for fields in comments:
            self.all_comments.append(ReviewComment(self.github.next_id(), self, author, review=review, **fields))
        if state != "PENDING":
            details = {"review": shapes.review(review) | {"state": state.lower()}}
            self.repo.emit("pull_request_review", "submitted", author, pull_request=shapes.pull(self), **details)
            for comment in review.comments:
                self.announce_comment(comment, "created", author)
        return review

    @locked
    def reply(self, review_comment, body, author="maintainer"):
        fields = {
            "body": body,
            "original": review_comment.original,
            "original_commit_id": review_comment.original_commit_id,
            "in_reply_to": review_comment.in_reply_to or review_comment.id,
        }
        return self.add_review(author, "", "COMMENTED", self.head, [fields], implicit=True).comments[0]

    @locked
    def commit_suggestion(self, *review_comments, by="maintainer"):
        head = self.push(apply_suggestions(self, review_comments), by=by)
        for comment in review_comments:
            self._settle(comment, True, by)
        return head

    @property
    @locked
    def threads(self):
        """Each thread's comments, by its id."""
        threads = {}
        for comment in self.review_comments:
            threads.setdefault(comment.thread_id, []).append(comment)
        return threads

    def may_resolve(self, login):
        """An App's permission is checked where its token is."""
        return login == self.author or login.endswith("[bot]") or self.repo.permission(login) in ("write", "admin")

    @locked
    def resolve(self, review_comment, by="maintainer"):
        self._require_resolver(review_comment, by)
        self._settle(review_comment, True, by)

    @locked
    def unresolve(self, review_comment, by="maintainer"):
        self._require_resolver(review_comment, by)
        self._settle(review_comment, False, by)

    def _require_resolver(self, comment, login):
        if comment not in self.review_comments:
            raise Refused("The comment is not a submitted review comment of this pull request.")
        if not self.may_resolve(login):
            raise Refused("Only the pull request's author and people with write access can resolve a thread.")

    def _settle(self, comment, resolved, by):
        if comment.resolved == resolved:
            return
        if resolved:
            self.resolvers[comment.thread_id] = by
        else:
            del self.resolvers[comment.thread_id]
        comments = list(map(shapes.review_comment, self.threads[comment.thread_id]))
        details = {"pull_request": shapes.pull(self), "thread": {"node_id": comment.thread_id, "comments": comments}}
        self.repo.emit("pull_request_review_thread", "resolved" if resolved else "unresolved", by, **details)

    @property
    @locked
    def check_runs(self):
        return [run for run in self.repo.check_runs if run.head_sha in self.heads]

    @locked
    def rerun_check(self, by="maintainer", suite=False):
        """Press Re-run on the head's latest check run, or with `suite`, Re-run all checks."""
        runs = [run for run in self.check_runs if run.head_sha == self.head]
        if not runs or runs[-1].status != "completed":
            raise Refused("The head has no completed check run to run again.")
        self.repo.announce_check("check_suite" if suite else "check_run", runs[-1], "rerequested", by)

    def announce(self, action, by, **details):
        self.updated_at = timestamp()
        self.repo.emit("pull_request", action, by, number=self.number, pull_request=shapes.pull(self), **details)

    def announce_comment(self, comment, action, by, **details):
        if isinstance(comment, ReviewComment):
            details |= {"pull_request": shapes.pull(self), "comment": shapes.review_comment(comment)}
            self.repo.emit("pull_request_review_comment", action, by, **details)
        elif isinstance(comment, Review):
            details |= {"pull_request": shapes.pull(self), "review": shapes.review(comment)}
            self.repo.emit("pull_request_review", action, by, **details)
        else:
            super().announce_comment(comment, action, by, **details)
