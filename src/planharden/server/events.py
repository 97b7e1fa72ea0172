"""Decides from a webhook's payload alone whether there is anything to look at."""

from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from planharden.config.repository import SKIP_LABEL, RepoConfig, plain_label
from planharden.plan.plan_line import plan_lines_in
from planharden.ports.github import CHECK_NAME
from planharden.review.request import ReviewRequest, text_digest
from planharden.threads.commands.table import commands_in


class Job(TypedDict):
    """Ids only, as plain JSON. Queued jobs outlive upgrades, so a key added later must be optional."""

    delivery: str
    installation: int
    repository_id: int
    repository: str
    number: int
    is_pull: bool
    # The comment that holds a command, or 0.
    comment: int
    # Its command has had its reaction.
    acknowledged: NotRequired[bool]
    # The comment is an inline one.
    inline: NotRequired[bool]
    thread_resolved: NotRequired[bool]
    # Someone pressed Re-run on the check.
    rerun: NotRequired[bool]
    # It waits for the debounce window, so that a burst of changes is looked at once.
    later: NotRequired[bool]
    # Another issue's job queued it. It queues none itself, as maps may name each other as parents.
    passed_on: NotRequired[bool]
    # Who labelled or edited an issue, and the digest of its text at that moment.
    voucher: NotRequired[str]
    vouched: NotRequired[str]
    label: NotRequired[str]
    # It follows a failure: the seconds to wait first, and how many tries have failed.
    wait: NotRequired[float]
    tries: NotRequired[int]
    # It goes on from jobs that ran out of time: how many, and the dollars that they spent.
    continues: NotRequired[int]
    spent: NotRequired[float]
    # It is for no thread: the default branch has moved.
    pushed: NotRequired[bool]
    # It is for a pull request, after such a push or a change in a plan that collides with it.
    recheck: NotRequired[bool]
    # It deletes the data of these repositories, or with none named, of the whole installation.
    removed: NotRequired[list[int]]


@dataclass(frozen=True)
class Removal:
    repositories: list[int]


class Push:
    """The default branch has moved."""


@dataclass(frozen=True)
class Review:
    request: ReviewRequest
    comment: int
    continues: int
    spent: float
    passed_on: bool


class Recheck(Review):
    """Nobody is waiting for this review, so its failure is not announced."""


ACTIONS = {
    "pull_request": {
        "opened",
        "reopened",
        "synchronize",
        "ready_for_review",
        "labeled",
        "unlabeled",
        "edited",
        "closed",
    },
    "issues": {"labeled", "reopened", "edited", "closed"},
    "sub_issues": {"sub_issue_added", "sub_issue_removed", "parent_issue_added"},
    "issue_dependencies": {"blocked_by_added", "blocked_by_removed"},
    "issue_comment": {"created"},
    "pull_request_review_comment": {"created"},
    "pull_request_review_thread": {"resolved", "unresolved"},
    "push": {""},
    "check_run": {"rerequested"},
    "check_suite": {"rerequested"},
    "installation": {"deleted"},
    "installation_repositories": {"removed"},
}

# The fewest that any version of GitHub lists of a push.
_COMMITS_LISTED = 20
# How long a ticket that was just labelled may wait for the link to its map.
_LINK_WAIT = 3
_ISSUE_EVENTS = ("issues", "sub_issues", "issue_dependencies")
# The receiver cannot know a repository's own labels, so only the usual ones wait.
_TYPED_LABELS = set(RepoConfig().ticket_labels) - set(RepoConfig().labels)


def jobs_for(event: str, delivery: str, payload: dict[str, Any]) -> list[Job]:
    """Raises KeyError, TypeError or ValueError if the payload lacks what its event promises."""
    if payload.get("action", "") not in ACTIONS[event] or not _matters(event, payload):
        return []
    installation = int(payload["installation"]["id"])
    job = Job(
        delivery=delivery, installation=installation, repository_id=0, repository="", number=0, is_pull=False, comment=0
    )
    if event.startswith("installation"):
        job["removed"] = [int(repository["id"]) for repository in payload.get("repositories_removed", ())]
        return [job]
    job["repository_id"], job["repository"] = int(payload["repository"]["id"]), str(payload["repository"]["full_name"])
    if event == "push":
        return [{**job, "pushed": True, "later": True}]
    if event.startswith("check_"):
        return [{**job, "number": number, "is_pull": True, "rerun": True} for number in _pulls_checked(event, payload)]
    item = payload[_subject_key(event, payload["action"])]
    job["number"], job["is_pull"] = int(item["number"]), event.startswith("pull_request") or "pull_request" in item
    job["comment"] = int(payload["comment"]["id"]) if event.endswith("_comment") else 0
    job["inline"] = event == "pull_request_review_comment"
    job["thread_resolved"] = event == "pull_request_review_thread"
    job["later"] = payload["action"] == "synchronize"
    return [_about_an_issue(job, event, payload) if event in _ISSUE_EVENTS else job]


def needs_acknowledging(job: Job) -> bool:
    return bool(job["comment"]) and not job.get("acknowledged")


def task_of(job: Job, debounce: float) -> Removal | Push | Review:
    if "removed" in job:
        return Removal(job["removed"])
    if job.get("pushed"):
        return Push()
    kind, request = Recheck if job.get("recheck") else Review, request_for(job, debounce)
    return kind(request, job["comment"], job.get("continues", 0), job.get("spent", 0), job.get("passed_on", False))


def request_for(job: Job, debounce: float) -> ReviewRequest:
    return ReviewRequest(
        thread_resolved=job.get("thread_resolved", False),
        rerun=job.get("rerun", False),
        recheck=job.get("recheck", False),
        voucher=job.get("voucher", ""),
        vouched=job.get("vouched", ""),
        label=job.get("label", ""),
        link_wait=min(_LINK_WAIT, debounce) if job.get("voucher") and not job.get("later") else 0,
    )


def job_for_map(job: Job, number: int) -> Job:
    return Job(
        delivery=job["delivery"],
        installation=job["installation"],
        repository_id=job["repository_id"],
        repository=job["repository"],
        number=number,
        is_pull=False,
        comment=0,
        later=True,
        passed_on=True,
    )


def job_to_recheck(job: Job, number: int) -> Job:
    return {**job_for_map(job, number), "is_pull": True, "later": False, "recheck": True}


def _pulls_checked(event: str, payload: dict[str, Any]) -> list[int]:
    if event == "check_run":
        return [int(payload["check_run"]["external_id"])]
    # The list also holds other repositories' pull requests that have the same head.
    pulls = payload["check_suite"]["pull_requests"]
    return [int(pull["number"]) for pull in pulls if pull["base"]["repo"]["id"] == payload["repository"]["id"]]


def _subject_key(event: str, action: str) -> str:
    if event == "sub_issues":
        return "sub_issue" if action == "parent_issue_added" else "parent_issue"
    return (
        "blocked_issue" if event == "issue_dependencies" else "pull_request" if event.startswith("pull_") else "issue"
    )


def _about_an_issue(job: Job, event: str, payload: dict[str, Any]) -> Job:
    labelling = event == "issues" and payload["action"] == "labeled"
    job["later"] = not labelling or plain_label(payload["label"]["name"]) in _TYPED_LABELS
    if labelling or (event == "issues" and payload["action"] == "edited"):
        job["label"] = payload["label"]["name"] if labelling else ""
        job["voucher"] = payload["sender"]["login"]
        job["vouched"] = text_digest(payload["issue"]["title"], payload["issue"]["body"] or "")
    return job


def _moves_files(push: dict[str, Any]) -> bool:
    """In doubt it does: a payload lists only so many commits, and a force push also takes some away."""
    commits = push.get("commits") or []
    is_whole = 0 < len(commits) < _COMMITS_LISTED and not push.get("forced")
    return not is_whole or any(commit.get("added", True) or commit.get("removed", True) for commit in commits)


def _matters(event: str, payload: dict[str, Any]) -> bool:
    if event in _ISSUE_EVENTS:
        return bool(payload[_subject_key(event, payload["action"])].get("labels"))
    if event == "pull_request_review_thread":
        return bool(payload["sender"]["type"] != "Bot")
    if event == "push":
        return payload["ref"] == f"refs/heads/{payload['repository']['default_branch']}" and _moves_files(payload)
    if event.endswith("_comment"):
        # Whether another bot is trusted, only the job can tell.
        return bool(commands_in(payload["comment"]["body"] or ""))
    if event == "check_run":
        return bool(payload["check_run"]["name"] == CHECK_NAME)
    if event == "pull_request" and payload["action"] in ("labeled", "unlabeled"):
        return bool(payload["label"]["name"].casefold() == SKIP_LABEL)
    if event == "pull_request" and payload["action"] == "edited":
        return "base" in payload.get("changes", {}) or _claims_changed(payload)
    return True


def _claims_changed(payload: dict[str, Any]) -> bool:
    if "body" not in payload.get("changes", {}):
        return False
    address = payload["repository"].get("html_url", "")
    before, after = payload["changes"]["body"].get("from"), payload["pull_request"]["body"]
    return plan_lines_in(before or "", address) != plan_lines_in(after or "", address)
