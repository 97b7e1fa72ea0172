"""Finds a ticket's map, a map's tickets, and the answers to them."""

import asyncio
from dataclasses import dataclass, field, replace

from planharden.config.commands import Grammar, parse_commands
from planharden.plan.wayfinder import Issue, Reference, Ticket, blockers_named, parents_named, tasks_listed, uncommented
from planharden.ports.github import Comment, GitHubError, ThreadReader
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render.markers import is_marked
from planharden.text.masking import masked

MOST_TICKETS = 100
_SUBSTANTIAL_BYTES = 40
_READS_AT_ONCE = 8


@dataclass
class RelatedIssues:
    github: ThreadReader
    snapshot: ThreadSnapshot
    # For telling a draft below a command from the arguments of one.
    grammar: Grammar
    # Something related was left out because it is private and this repository is not.
    withheld: bool = False
    # A map has tickets that the token cannot see.
    unseen: bool = False
    _recent: list[Issue] | None = None
    _public: dict[str, bool] = field(default_factory=dict)
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_READS_AT_ONCE))

    @property
    def own(self) -> Issue:
        thread = self.snapshot.thread
        return Issue(
            repository=thread.repository,
            number=thread.number,
            title=thread.title,
            body=thread.body,
            labels=thread.labels,
            is_open=thread.is_open,
            sub_issue_count=thread.sub_issue_count,
        )

    async def find_map(self) -> Issue | None:
        """By the native link, else a line in the ticket, else a map's task list. It must carry a map's label."""
        own = self.own
        if found := await self._if_map(await self.github.issues.parent(own)):
            return found
        for reference in parents_named(own)[:3]:
            if found := await self._if_map(await self.issue(reference)):
                return found
        for issue in await self._recent_issues():
            if self._is_map(issue) and own.reference in tasks_listed(issue) and await self._label_counts(issue):
                return _masked(issue)
        return None

    async def linked_map(self, reference: Reference) -> Issue | None:
        """The issue, if it is a map that someone with permission labelled, and may be quoted here."""
        try:
            issue = await self.issue(reference) if reference != self.own.reference else None
            is_map = issue and self._is_map(issue) and not issue.abandoned and await self._label_counts(issue)
            return await self._if_map(issue) if is_map else None
        except GitHubError as error:
            # A plan may link to any repository, including one that refuses this token.
            if error.transient or reference[0] == self.own.reference[0]:
                raise
            return None

    async def tickets_of(self, map_: Issue) -> list[Ticket]:
        """Without their blockers. A map under this one counts as a ticket."""
        found = {issue.reference: issue for issue in await self.github.issues.sub_issues(map_)}
        self.unseen |= len(found) < map_.sub_issue_count
        for issue in await self._recent_issues():
            claims = issue.reference not in found and map_.reference in parents_named(issue)[:1]
            if claims and await self._label_counts(issue):
                found[issue.reference] = issue
        tasks = [reference for reference in tasks_listed(map_)[:MOST_TICKETS] if reference not in found]
        listed = await asyncio.gather(*map(self.issue, tasks))
        self.unseen |= any(not issue and r[0] != self.own.reference[0] for r, issue in zip(tasks, listed, strict=True))
        found |= {issue.reference: issue for issue in listed if issue}
        issues = [found[reference] for reference in sorted(found) if reference != map_.reference]
        return [Ticket(_masked(i), i.name_in(self.own.repository)) for i in issues if await self._may_quote(i)]

    async def with_blockers(self, ticket: Ticket) -> Ticket:
        if not ticket.issue.is_open:
            return ticket
        async with self._slots:
            native = await self.github.issues.blockers(ticket.issue) if ticket.issue.blocker_count != 0 else []
        named = [await self.issue(reference) for reference in list(dict.fromkeys(blockers_named(ticket.issue)))[:20]]
        blockers = {issue.reference: replace(issue, title="", body="") for issue in (*native, *named) if issue}
        return replace(ticket, blockers=tuple(blockers.values()))

    async def answer_to(self, issue: Issue) -> str:
        async with self._slots:
            comments = await self.github.issues.comments_on(issue)
        found = await self.draft_among(comments)
        return masked(found[1]) if found else ""

    async def draft_among(self, comments: list[Comment]) -> tuple[Comment, str] | None:
        """The latest text below a /harden, or substantial comment, by someone with write permission."""
        for comment in reversed(comments):
            commands = parse_commands(comment.body, self.grammar)
            if comment.node and any(command.pasted for command in commands):
                history = (await self.github.histories([comment.node])).get(comment.node)
                commands = parse_commands(comment.body, self.grammar, bool(history and history.by_mail))
            text = "".join(command.pasted for command in commands) if commands else comment.body
            enough = len("".join(uncommented(text)).strip().encode()) >= (1 if commands else _SUBSTANTIAL_BYTES)
            if enough and not is_marked(comment.body) and await self.github.permission(comment.author) == "write":
                return comment, text
        return None

    async def issue(self, reference: Reference) -> Issue | None:
        known = next((issue for issue in self._recent or [] if issue.reference == reference), None)
        async with self._slots:
            return known or await self.github.issues.issue(*reference)

    async def _if_map(self, issue: Issue | None) -> Issue | None:
        return _masked(issue) if issue and self._is_map(issue) and await self._may_quote(issue) else None

    def _is_map(self, issue: Issue) -> bool:
        return self.snapshot.config.wayfinder_kind(issue.labels) == "map" and issue.reference != self.own.reference

    async def _label_counts(self, issue: Issue) -> bool:
        """Anyone can open an issue that claims to be related, and a template gives it the label."""
        labels = [label for label in issue.labels if self.snapshot.config.wayfinder_kind([label])]
        if not labels or await may_label(self.github, issue.author):
            return bool(labels)
        set_by = await self.github.issues.labellers(issue)
        return any([await may_label(self.github, set_by.get(label, "")) for label in labels])

    async def _may_quote(self, issue: Issue) -> bool:
        """Whatever the critics read may end up in a comment here."""
        if self.snapshot.thread.private or issue.reference[0] == self.own.reference[0]:
            return True
        if issue.repository not in self._public:
            self._public[issue.repository] = await self.github.issues.is_public(issue.repository)
        self.withheld |= not self._public[issue.repository]
        return self._public[issue.repository]

    async def _recent_issues(self) -> list[Issue]:
        if self._recent is None:
            self._recent = await self.github.issues.recent_issues(self.own.repository)
        return self._recent


async def may_label(github: ThreadReader, login: str) -> bool:
    # Only an installed App can act as a bot.
    return bool(login) and (login.endswith("[bot]") or await github.permission(login) in ("triage", "write"))


def _masked(issue: Issue) -> Issue:
    return replace(issue, title=masked(issue.title), body=masked(issue.body))
