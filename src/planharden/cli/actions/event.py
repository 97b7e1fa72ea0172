"""The event that started a GitHub Actions job, read as the App reads a webhook."""

import json
from dataclasses import dataclass
from typing import Any

from planharden import limits
from planharden.errors import InputError
from planharden.server.events import Job, jobs_for
from planharden.settings import ActionsJob
from planharden.text.decode import read_file

_EVENTS = (
    "pull_request",
    "pull_request_target",
    "pull_request_review",
    "pull_request_review_comment",
    "issues",
    "issue_comment",
    "merge_group",
    "push",
)


@dataclass(frozen=True)
class Event:
    job: Job
    # False for one that the App would ignore.
    matters: bool


def read_event(actions: ActionsJob) -> Event:
    name = actions.github_event_name
    if name not in _EVENTS:
        raise InputError(f"With no target, --post needs one of the events {', '.join(_EVENTS)}; not `{name}`.")
    if actions.github_event_path is None:
        raise InputError("GITHUB_EVENT_PATH is not set.")
    data = read_file(actions.github_event_path, limits.WEBHOOK_BYTES)
    try:
        # A job's token belongs to no installation that the event would name.
        payload = json.loads(data) | {"installation": {"id": 0}}
        jobs = jobs_for(name.removesuffix("_target"), "", payload)
        job = jobs[0] if jobs else _about(payload)
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f"GITHUB_EVENT_PATH does not hold the JSON of a `{name}` event.") from None
    # Running a job again takes write permission, as does the check's button.
    job["rerun"] = actions.github_run_attempt > 1
    return Event(job, bool(jobs))


def _about(payload: dict[str, Any]) -> Job:
    of_no_thread = "ref" in payload or "merge_group" in payload
    item = {"number": 0} if of_no_thread else payload.get("pull_request") or payload["issue"]
    return Job(
        delivery="",
        installation=0,
        repository_id=int(payload["repository"]["id"]),
        repository=str(payload["repository"]["full_name"]),
        number=int(item["number"]),
        is_pull="pull_request" in payload or "pull_request" in item,
        comment=0,
    )
