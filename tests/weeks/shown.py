"""Reads a pull request as a person would see it on GitHub."""

import re
from dataclasses import dataclass

from tests.weeks.flaws import FLAWS, OPTIONAL_CRITIC
from tests.weeks.plans import CONFIG, PLAN_FOLDER, files_at

_BY_TITLE = {flaw.title: flaw for flaw in FLAWS}
_TITLE = f"({'|'.join(map(re.escape, _BY_TITLE))})"
_ROW = re.compile(rf"^\| \[?(F\d+)\S* \| .*?\*\*{_TITLE}\*\*", re.M)
_NAMED = re.compile(rf"(F\d+) · {_TITLE}")
_DISMISSED = re.compile(rf"(F\d+) · {_TITLE}(?:\*\* was|:) dismissed")
_THREAD = re.compile(rf"\*\*(F\d+) · {_TITLE}\*\*")
_COMMAND = re.compile(r"^/harden\b *(\S*) *(F\d+)?(.*)$", re.M)


@dataclass(frozen=True, order=True)
class Command:
    at: str
    line: int
    verb: str
    id: str
    rest: str


def _by_the_app(pull, comments):
    return [comment for comment in comments if comment.author == pull.github.bot_login]


def _found(pattern, text):
    return {id_: _BY_TITLE[title] for id_, title in pattern.findall(text)}


def summary(pull):
    bodies = (comment.body for comment in _by_the_app(pull, pull.comments))
    return next((body.partition("\n")[2] for body in bodies if body.startswith("<!-- planharden:summary")), "")


def open_findings(pull):
    return _found(_ROW, summary(pull))


def dismissed_findings(pull):
    return _found(_DISMISSED, summary(pull))


def threads(pull):
    """Each finding that has a thread: its first comment, its id and its flaw."""
    firsts = (comment for comment in _by_the_app(pull, pull.review_comments) if not comment.in_reply_to)
    return [(first, id_, flaw) for first in firsts for id_, flaw in _found(_THREAD, first.body).items()]


def findings(pull):
    return {id_: flaw for _, id_, flaw in threads(pull)} | _found(_NAMED, summary(pull)) | open_findings(pull)


def was_answered(pull, command):
    replies = (each for each in _by_the_app(pull, pull.all_comments) if each.body.startswith("<!-- planharden:reply"))
    return any(each.created_at > command.at and re.search(rf"\b{command.id}\b", each.body) for each in replies)


def commands(pull):
    """Those whose words someone with write permission wrote, oldest first."""
    found = []
    for comment in (*pull.all_comments, *pull.reviews):
        writer = comment.versions[-1].by if comment.versions else comment.author
        if pull.repo.permission(writer) != "write":
            continue
        parent = getattr(comment, "in_reply_to", None)
        implied = next((id_ for first, id_, _ in threads(pull) if first.id == parent), "") if parent else ""
        for line, (verb, id_, rest) in enumerate(_COMMAND.findall(comment.body)):
            found.append(Command(comment.updated_at, line, verb, id_ or implied, rest.strip()))
    return sorted(found)


def is_skipped(pull):
    setters = [each["actor"]["login"] for each in pull.timeline if each["event"] == "labeled"]
    return "no-harden" in pull.labels and pull.repo.permission(setters[-1]) == "write"


def plans(pull):
    """The plan files that it adds or changes."""
    changed = pull.changes()
    return {path: text for path, text in files_at(pull.repo, pull.head, PLAN_FOLDER).items() if path in changed}


def plans_of_the_base(pull):
    return files_at(pull.repo, pull.repo.store.merge_base(pull.base, pull.head), PLAN_FOLDER)


def queue_changes_a_plan(repo):
    merged = files_at(repo, repo.queue[-1].head, PLAN_FOLDER)
    return any(merged.get(path) != text for group in repo.queue for path, text in plans(group.pull).items())


def fail_on(repo):
    return re.search(r"fail_on: (\S+)", repo.read(CONFIG).decode())[1]


def has_optional_critic(repo):
    return f"{OPTIONAL_CRITIC}: true" in repo.read(CONFIG).decode()


def newest_run(repo, commit):
    return next((run for run in reversed(repo.check_runs) if run.head_sha == commit), None)
