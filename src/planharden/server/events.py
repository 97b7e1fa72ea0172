"""Decides from a webhook's payload alone whether there is anything to look at."""

import json
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from planharden import limits
from planharden.config.repository import (
    CONFIG_PATH,
    CRITICS_FOLDER,
    SKIP_LABEL,
    WORKFLOWS_FOLDER,
    RepoConfig,
    plain_label,
)
from planharden.plan.plan_line import plan_lines_in
from planharden.ports.github import CHECK_NAME, CommentPlace, RepositoryFacts
from planharden.review.request import Reconfigured, ReviewRequest, text_digest
from planharden.state.jobs import JobRun
from planharden.threads.commands.table import commands_in
from planharden.threads.conversation.speech import is_a_courtesy, mentions_in, mentions_us
from planharden.threads.merge_queue import MergeGroup


class Job(TypedDict):
    """Ids only, as plain JSON. Queued jobs outlive upgrades, so a key added later must be optional."""

    delivery: str
    installation: int
    repository_id: int
    repository: str
    number: int
    is_pull: bool
    # The comment that holds a command or a question, or 0.
    comment: int
    # Its command has had its reaction.
    acknowledged: NotRequired[bool]
    # The comment is an inline one.
    inline: NotRequired[bool]
    # It is the body of a review.
    in_review: NotRequired[bool]
    thread_resolved: NotRequired[bool]
    # Someone pressed Re-run on the check, or Run again on the dashboard.
    rerun: NotRequired[bool]
    # It is for no thread: all checks of this commit are to run again, and GitHub named no pull request, as for a fork.
    suite: NotRequired[str]
    # It waits for the debounce window, so that a burst of changes is looked at once.
    later: NotRequired[bool]
    # Another job queued it. It queues none of its own kind, as maps and configurations may name each other.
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
    # That push may have changed the configuration or the critics; or it is for a pull request, after one that did.
    reconfigured: NotRequired[Reconfigured]
    # The same, for the repositories that extend this one.
    shared: NotRequired[Reconfigured]
    # It is for no thread, but for a merge queue's commit: that commit, its ref, and the branch that it is for.
    group: NotRequired[list[str]]
    # It is for a pull request, after such a push or a change in a plan that collides with it.
    recheck: NotRequired[bool]
    # It deletes the data of these repositories, or with none named, of the whole installation.
    removed: NotRequired[list[int]]


@dataclass(frozen=True)
class Removal:
    repositories: list[int]


@dataclass(frozen=True)
class SuiteRerun:
    head: str


class Push:
    """The default branch has moved."""


@dataclass(frozen=True)
class Review:
    request: ReviewRequest
    comment: int
    continues: int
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
    "issue_comment": {"created", "edited"},
    "pull_request_review": {"submitted", "edited"},
    "pull_request_review_comment": {"created", "edited"},
    "merge_group": {"checks_requested"},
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
# The events that bring commands, and the part of the payload that holds them.
_SAID = {"issue_comment": "comment", "pull_request_review_comment": "comment", "pull_request_review": "review"}
_EVENT_FACTS = ("voucher", "vouched", "label", "thread_resolved", "recheck", "pushed", "group")
_ISSUE_EVENTS = ("issues", "sub_issues", "issue_dependencies")
# The receiver cannot know a repository's own labels, so only the usual ones wait.
_TYPED_LABELS = set(RepoConfig().ticket_labels) - set(RepoConfig().labels)


def jobs_for(event: str, delivery: str, payload: dict[str, Any], app_name: str = "") -> list[Job]:
    """Raises KeyError, TypeError or ValueError if the payload lacks what its event promises.

    While the App's name is not known, any mention may be of it.
    """
    if payload.get("action", "") not in ACTIONS[event] or not _matters(event, payload, app_name):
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
        return [
            {**job, "pushed": True, "later": True, "reconfigured": _reconfigures(payload), "shared": _shares(payload)}
        ]
    if event == "merge_group":
        head, ref, base = (str(payload["merge_group"][part]) for part in ("head_sha", "head_ref", "base_ref"))
        return [{**job, "group": [head, ref, base.removeprefix("refs/heads/")]}]
    if event.startswith("check_"):
        jobs = [job_to_rerun(job, number) for number in _pulls_checked(event, payload)]
        return jobs if jobs or event == "check_run" else [{**job, "suite": str(payload[event]["head_sha"])}]
    item = payload[_subject_key(event, payload["action"])]
    job["number"], job["is_pull"] = int(item["number"]), event.startswith("pull_request") or "pull_request" in item
    job["comment"] = int(payload[_SAID[event]]["id"]) if event in _SAID else 0
    job["in_review"] = event == "pull_request_review"
    job["inline"] = event == "pull_request_review_comment"
    job["thread_resolved"] = event == "pull_request_review_thread"
    job["later"] = payload["action"] == "synchronize"
    return [_about_an_issue(job, payload) if event in _ISSUE_EVENTS else job]


def needs_acknowledging(job: Job) -> bool:
    return bool(job["comment"]) and not job.get("acknowledged")


def place_of_comment(job: Job) -> CommentPlace:
    return "review" if job.get("in_review") else "inline" if job.get("inline") else "conversation"


def task_of(job: Job, debounce: float) -> Removal | Push | SuiteRerun | MergeGroup | Review:
    if "removed" in job:
        return Removal(job["removed"])
    if job.get("pushed"):
        return Push()
    if "suite" in job:
        return SuiteRerun(job["suite"])
    if "group" in job:
        return MergeGroup(*job["group"])
    kind, request = Recheck if job.get("recheck") else Review, request_for(job, debounce)
    return kind(request, job["comment"], job.get("continues", 0), job.get("passed_on", False))


def request_for(job: Job, debounce: float) -> ReviewRequest:
    return ReviewRequest(
        thread_resolved=job.get("thread_resolved", False),
        rerun=job.get("rerun", False),
        recheck=job.get("recheck", False),
        reconfigured=job.get("reconfigured", ""),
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


def job_for_pull(job: Job, number: int) -> Job:
    reconfigured = job.get("reconfigured", "") if job.get("pushed") else ""
    return {**job_for_map(job, number), "is_pull": True, "later": False, "reconfigured": reconfigured}


def job_for_heir(job: Job, heir: RepositoryFacts) -> Job:
    """It waits until no other worker can still have the old files."""
    return {
        **job,
        "repository": heir.name,
        "repository_id": heir.id,
        "reconfigured": job["shared"],
        "shared": "",
        "passed_on": True,
        "wait": limits.SHARED_CONFIG_SECONDS,
        "tries": 0,
    }


def job_to_recheck(job: Job, number: int) -> Job:
    return {**job_for_map(job, number), "is_pull": True, "later": False, "recheck": True}


def event_facts(job: Job) -> str:
    """Gives, as JSON, what only this job's event could tell, for `job_to_run_again`."""
    return json.dumps({key: value for key, value in job.items() if key in _EVENT_FACTS and value})


def job_to_run_again(run: JobRun) -> Job:
    """It is the check's Re-run button, so it vouches for no text. The job finds out if the thread is a pull request."""
    job = Job(
        delivery=run.delivery,
        installation=run.installation,
        repository_id=int(run.scope),
        repository=run.repository,
        number=run.number,
        is_pull=False,
        comment=0,
        rerun=True,
    )
    job.update(json.loads(run.event or "{}"))
    return job


def job_to_rerun(job: Job, number: int) -> Job:
    return {**job_for_map(job, number), "is_pull": True, "later": False, "passed_on": False, "rerun": True}


def _pulls_checked(event: str, payload: dict[str, Any]) -> list[int]:
    """A run names the pull request that opened it, which for a fork GitHub does not list. A merge queue's names 0."""
    named = [int(payload[event]["external_id"])] if event == "check_run" else []
    # The list also holds other repositories' pull requests that have the same head.
    pulls = (
        p for p in payload[event].get("pull_requests", ()) if p["base"]["repo"]["id"] == payload["repository"]["id"]
    )
    return [number for number in dict.fromkeys([*named, *(int(pull["number"]) for pull in pulls)]) if number]


def _subject_key(event: str, action: str) -> str:
    if event == "sub_issues":
        return "sub_issue" if action == "parent_issue_added" else "parent_issue"
    return (
        "blocked_issue" if event == "issue_dependencies" else "pull_request" if event.startswith("pull_") else "issue"
    )


def _about_an_issue(job: Job, payload: dict[str, Any]) -> Job:
    label = _optional(payload, "label", "name") if payload["action"] == "labeled" else ""
    job["later"] = not label or plain_label(label) in _TYPED_LABELS
    if (sender := _optional(payload, "sender", "login")) and (label or payload["action"] == "edited"):
        job["label"], job["voucher"] = label, sender
        job["vouched"] = text_digest(payload["issue"]["title"], payload["issue"]["body"] or "")
    return job


def _optional(payload: dict[str, Any], part: str, key: str) -> str:
    return str((payload.get(part) or {}).get(key) or "")


def _paths(push: dict[str, Any], *changes: str) -> list[str] | None:
    """None if they are not known: a payload lists only so many commits, and a force push also takes some away."""
    commits = push.get("commits") or []
    is_whole = 0 < len(commits) < _COMMITS_LISTED and not push.get("forced")
    if not is_whole or any("added" not in commit for commit in commits):
        return None
    return [path for commit in commits for change in changes for path in commit.get(change, ())]


def _reconfigures(push: dict[str, Any]) -> Reconfigured:
    paths = _paths(push, "added", "removed", "modified")
    if paths is None or any(path.startswith(CRITICS_FOLDER) for path in paths):
        return "critics"
    return "config" if CONFIG_PATH in paths else ""


def _shares(push: dict[str, Any]) -> Reconfigured:
    """Any YAML file may be extended."""
    paths = (path for path in _paths(push, "added", "removed", "modified") or () if path.endswith((".yml", ".yaml")))
    return _reconfigures(push) or ("config" if any(not path.startswith(WORKFLOWS_FOLDER) for path in paths) else "")


def _speaks_to_us(said: dict[str, Any], payload: dict[str, Any], app_name: str) -> bool:
    """Whether another bot is trusted, and whether a reply is under a finding, only the job can tell."""
    now, is_edit = said["body"] or "", payload["action"] == "edited"
    before = ((payload.get("changes") or {}).get("body", {"from": now}).get("from") or "") if is_edit else ""
    if not set(commands_in(now)) <= set(commands_in(before)):
        return True
    called = mentions_in(now) - mentions_in(before)
    is_mention = bool(called) and (not app_name or mentions_us(now, app_name))
    is_reply = bool(said.get("in_reply_to_id")) and not is_edit
    return (is_mention or is_reply) and (said.get("user") or {}).get("type") != "Bot" and not is_a_courtesy(now)


def _matters(event: str, payload: dict[str, Any], app_name: str) -> bool:
    if event in _ISSUE_EVENTS:
        return bool(payload[_subject_key(event, payload["action"])].get("labels"))
    if event == "pull_request_review_thread":
        return _optional(payload, "sender", "type") != "Bot"
    if event == "push":
        is_default = payload["ref"] == f"refs/heads/{payload['repository']['default_branch']}"
        return is_default and (_paths(payload, "added", "removed") != [] or bool(_shares(payload)))
    if event in _SAID:
        return _speaks_to_us(payload[_SAID[event]], payload, app_name)
    if event == "check_run":
        return bool(payload["check_run"]["name"] == CHECK_NAME)
    if event == "pull_request" and payload["action"] in ("labeled", "unlabeled"):
        # A label that was deleted is not named, and may have been ours.
        return _optional(payload, "label", "name").casefold() in (SKIP_LABEL, "")
    if event == "pull_request" and payload["action"] == "edited":
        return "base" in payload.get("changes", {}) or _claims_changed(payload)
    return True


def _claims_changed(payload: dict[str, Any]) -> bool:
    if "body" not in payload.get("changes", {}):
        return False
    address = payload["repository"].get("html_url", "")
    before, after = payload["changes"]["body"].get("from"), payload["pull_request"]["body"]
    return plan_lines_in(before or "", address) != plan_lines_in(after or "", address)
